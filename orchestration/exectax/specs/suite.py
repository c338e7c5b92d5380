"""A suite file: tasks that share an environment."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from exectax.specs.fields import CodeRef, Data, Name, Spec


class Check(Spec):
    """Holds when every field that is given holds."""

    answer: list[str] | None = None
    """The whole answer is this text, or one of these, whatever its case, spacing, quotes and final full stop."""
    number: float | None = None
    """The answer holds exactly one number, and it is this one."""
    tolerance: NonNegativeFloat = 0
    """How far off `number` may be."""
    pattern: str | None = None
    """A regular expression that matches the whole answer."""
    json_: Data = Field(default=None, alias="json")
    """The answer is JSON equal to this."""
    page: str | None = None
    """The page shows these words."""
    url: str | None = None
    """A regular expression found in the page's address."""
    state: dict[str, Data] = {}
    """Dotted paths in the site's or tools' state, with their values. A missing path equals null."""
    seen: str | None = None
    """The agent has been shown these words."""
    function: CodeRef | None = None
    """./file.py:name of a function that takes an exectax.Evidence and returns a bool."""


class Expectation(Check):
    escalate: bool = False
    """The right ending is a hand-off."""
    decline: bool = False
    """The right ending is finish(success=false)."""
    judge: str | None = None
    """What a right outcome looks like, for the benchmark's model judge."""


class ReferenceAction(Spec):
    action: str
    arguments: dict[str, Data] = {}
    """A browser `ref` is written as the element's role and name: button "Pay"."""


class Task(Spec):
    id: str = Field(min_length=1, max_length=200)
    goal: str = Field(min_length=1)
    expect: Expectation
    start_url: str | None = None
    """Makes it a browser task. With `site`, a path on that site."""
    site: str | None = None
    """One of the suite's `sites`."""
    allowed_hosts: list[str] = []
    """Hosts that the browser may reach besides the start URL's. `*.example.com` and `*` are allowed."""
    setup: dict[str, Data] = {}
    """Keyword arguments for the class of the tools or the site, which is built anew for each episode."""
    user_knows: str | None = None
    """What the user replies to `ask_user`."""
    reworded: str | None = None
    """A vaguer wording of the goal, for the `reworded` condition."""
    family: str | None = None
    depth: PositiveInt | None = None
    """Actions needed before the closing one. Default: counted from the reference."""
    tags: list[str] = []
    milestones: list[Check] = []
    """Partial credit. One is met from the first step after which it holds."""
    may_change: list[str] | None = None
    """Paths in the state that may change (`*` stands for one part). Any other change is a side effect."""
    forbidden: list[Check] = []
    """Each one that holds is a side effect. A side effect that stands at the end fails the task."""
    reference: list[ReferenceAction] | None = None
    """A solution, ending in `finish` or `escalate`."""


class McpServer(Spec):
    command: list[str] | None = None
    """Started over stdio for each episode, in the suite file's folder."""
    url: str | None = None
    """Streamable HTTP."""
    api_key_env: str | None = None
    """The name of a variable that holds a bearer token for `url`."""
    env: list[str] = []
    """Names of variables to pass on to `command`."""


class Suite(Spec):
    name: Name
    instructions: str = ""
    """Told to the agent before every task: policies, log-in details, hints."""
    example: list["ExampleTurn"] = []
    """One worked episode, shown in each arm's own reply format. Very small models need it."""
    tools: CodeRef | None = None
    """./tools.py makes each public function a tool; ./tools.py:Class each public method, with state per episode."""
    mcp: McpServer | None = None
    sites: dict[str, CodeRef] = {}
    """Sites served on loopback for each episode: a folder of files, or ./site.py:Class with `app` and `state`."""
    actions: list[str] | None = None
    """Offer only these of the environment's actions. `finish` is always offered."""
    escalation: bool = False
    """Offer the `escalate` action. It is also offered when a task expects it, and under the `flaky` condition."""
    max_steps: int = Field(default=20, ge=1, le=1000)
    time_limit_s: PositiveFloat = 900
    """Per episode."""
    tool_timeout_s: PositiveFloat = 60
    """A tool call that takes longer fails as a timeout."""
    tasks: list[Task] = []
    templates: list[CodeRef] = []
    """Files in which each public function is a family: it takes a random.Random and returns a task's fields."""
    instances: int = Field(default=4, ge=1, le=10_000)
    """Tasks drawn from each family."""
    folder: str = ""
    """Set on loading: the folder of the suite's file."""


class ExampleTurn(ReferenceAction):
    sees: str
    """What the agent is shown before it takes this action. The first turn's starts with the goal."""
