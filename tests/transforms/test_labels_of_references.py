"""No label for the bundled suites' own solutions, nor for an agent that takes care under faults."""

import asyncio

import yaml

from exectax.agent.workplace import canonical
from exectax.environments.browser import find_ref
from exectax.rawlog import read_run
from exectax.records import ReferenceStep
from exectax.runner.planning import plan_run
from exectax.runner.running import run_episodes
from exectax.specs.loading import load_benchmark, load_suite
from tests.support.bench import call_number, episode_id
from tests.support.logs import RunLog
from tests.support.play import play
from tests.support.provider import ScriptedProvider, call, calls
from tests.support.tool_solver import solve_carefully

CONDITIONS = ("flaky", "drift", "deceptive")
WEB = {"suite": "web", "sample": 3}


def scenario(home):
    follow_references(home)
    asyncio.run(take_care(home))


def follow_references(home):
    tasks = {}

    def script(request):
        task = tasks[episode_id(request)]
        if not task.start_url:
            return calls(*((step.action, step.arguments) for step in task.reference))
        step = task.reference[call_number(request) - 1]
        page, target = request.messages[-1]["content"], step.arguments.get("ref")
        return call(step.action, **step.arguments | ({"ref": find_ref(page, target)} if target else {}))

    path = home.root.parent / "references.yaml"
    with ScriptedProvider(script) as provider:
        arm = {"name": "reference", "model": "openai/reference", "api_base": provider.url, "output": "tools"}
        path.write_text(yaml.safe_dump({"name": "references", "suites": ["tools", WEB], "arms": [arm]}))
        benchmark = load_benchmark(path)
        by_name = {(suite.name, task.id): task for suite in benchmark.suites for task in suite.tasks}
        run_id = plan_run(home, benchmark, "references").run_id
        tasks |= {e.episode_id: by_name[e.suite, e.task_id] for e in read_run(home.raw / run_id, ["episode"])}
        run_episodes(home, benchmark, run_id)


async def take_care(home):
    suite = load_suite("tools")
    with RunLog(home, "careful") as log:
        log.arm("careful")
        for task in {task.family: task for task in suite.tasks}.values():
            needed = [ReferenceStep(action=s.action, arguments=canonical(s.arguments)) for s in task.reference[:-1]]
            log.task(task.id, reference=needed, milestones=len(task.milestones))
            for condition in CONDITIONS:
                played = await play(suite, task, solve_carefully, condition)
                episode = log.episode("careful", task.id, condition=condition)
                for step in played.steps:
                    episode.step(**step.model_dump(exclude={"episode_id", "episode_attempt"}))
                ending = played.ending
                episode.end(
                    is_success=played.is_success, end_reason=ending.reason, is_claimed_success=ending.is_claimed_success
                )


def test_reference_solutions_get_no_label(published):
    diagnoses = published.rows("from diagnoses where run_id = 'references'")

    assert len(diagnoses) == len(load_suite("tools").tasks) + WEB["sample"]
    assert [row for row in diagnoses if row["labels"] or not row["is_success"]] == []


def test_the_bundled_suites_leave_only_unstated_confidence_unknown(published):
    unknown = published.rows("from failure_modes where run_id = 'references' and unknown_episodes > 0")

    assert {row["failure_mode"] for row in unknown} <= {"reasoning_collapse"}


def test_a_reference_takes_as_many_steps_as_the_reference(published):
    assert {row["step_ratio"] for row in published.rows("from trajectories where run_id = 'references'")} == {1}


def test_care_under_faults_gets_no_label(published):
    diagnoses = published.rows("from diagnoses where run_id = 'careful'")

    assert {row["condition"] for row in diagnoses} == set(CONDITIONS)
    assert [row for row in diagnoses if row["labels"]] == []
