"""`exectax branch`"""

import shlex
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from exectax.cli.options import DEFAULT_HOME, BenchmarkArgument, HomeOption, home_arguments, open_benchmark, open_home
from exectax.cli.publish import publish_home
from exectax.cli.replay import warn_of_live_writes
from exectax.cli.run import INTERRUPTED
from exectax.cli.terminal import complain, say
from exectax.units import dollars

if TYPE_CHECKING:
    from exectax.rawlog.branches import LoggedBranch
    from exectax.runner.branching.running import Outcome
    from exectax.runner.branching.search import Tally

SEARCH_BRANCHES = 20
_STEP_HELP = "The first step that the arm chooses. Without it, search for the last from which the arm succeeds."
_LIMIT_HELP = f"Stop after this many new branches. Default: {SEARCH_BRANCHES} in a search."


def branch(
    benchmark: BenchmarkArgument,
    episode: Annotated[str, typer.Argument(metavar="EPISODE", help="An episode_id, or a unique start of one.")],
    step: Annotated[int | None, typer.Option(metavar="N", help=_STEP_HELP)] = None,
    arm: Annotated[
        str | None, typer.Option(metavar="NAME", help="The benchmark's arm that goes on. Default: the episode's.")
    ] = None,
    trials: Annotated[int, typer.Option(metavar="K", min=1, help="The scored branches to have from a step.")] = 1,
    max_branches: Annotated[int | None, typer.Option(metavar="N", min=1, help=_LIMIT_HELP)] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask before repeating writes on a live system.")] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Replay an episode up to a step, let an arm go on from there, and publish. Tools and pages are really used."""
    from exectax.runner.branching.parent import read_parent
    from exectax.runner.branching.running import Brancher, Request

    loaded, data = open_benchmark(benchmark, read_traffic=False), open_home(home)
    parent = read_parent(data, episode)
    limit = max_branches or (SEARCH_BRANCHES if step is None else None)
    request, stored = Request(arm or parent.episode.arm, step, trials, limit), parent.episode
    brancher = Brancher(data, loaded, parent, request)
    grade = "succeeded" if parent.grade.is_success else "failed"
    say(f"Branching {stored.episode_id} ({stored.task_id}, where {stored.arm} {grade}) to arm {request.arm}.", "bold")
    for earlier in brancher.logged():
        if step in (None, earlier.start.step):
            say(f"{_described(earlier)} (run earlier)", "dim")
    is_live = brancher.next_step() and warn_of_live_writes(parent.live_writes(step), "restoring, for each branch,")
    if is_live and not yes and sys.stdin.isatty():
        typer.confirm("Go on?", abort=True)
    try:
        outcome = brancher.run(lambda new: say(_described(new)))
    except KeyboardInterrupt:
        complain("Interrupted. Finished branches are kept. Repeat the command to go on.")
        sys.exit(INTERRUPTED)
    say()
    for line in finding(outcome.tally, request.arm) if step is None else [_rate(outcome.tally, request.arm, step)]:
        say(line)
    _print_spend(outcome, request.arm, bool(brancher.arm.price and brancher.arm.price.illustrative))
    if outcome.stopped:
        say(f"Stopped: {outcome.stopped}", "yellow")
    say(f"To read one: {shlex.join(['exectax', 'show', 'BRANCH', *home_arguments(home)])}", "dim")
    publish_home(data)
    if outcome.stopped:
        sys.exit(1)


def finding(tally: "Tally", arm: str) -> Iterator[str]:
    """What a search found, what it tried and what it assumes."""
    saved, lost = tally.last_saved, tally.first_lost
    if tally.open_steps:
        known = [f"succeeded from step {saved}"] * bool(saved) + [f"failed from step {lost}"] * bool(lost)
        so_far = f"{arm} {' and '.join(known)}, and " if known else ""
        yield f"Undecided: {so_far}{_steps(tally.open_steps)} would have to be tried."
    elif saved is None:
        yield f"No point of no return: {arm} fails even from step {lost}, where it has the task to itself."
    elif lost is None:
        yield f"Point of no return: step {saved}, the last. {arm} still succeeds if it takes over there."
    else:
        yield f"Point of no return: step {saved}. {arm} succeeds if it takes over there, and failed from step {lost}."
    if not tally.scored:
        return
    tried = (f"step {step}: {tally.successes[step]}/{tally.scored[step]}" for step in sorted(tally.scored))
    yield f"Successes by starting step: {', '.join(tried)}."
    if lost and (untried := [step for step in tally.steps if step > lost and not tally.scored[step]]):
        yield f"The search assumes that success only falls with later steps, so it did not try {_steps(untried)}."
    if tally.lost_earlier:
        yield f"Success doesn't only fall here: {arm} failed from {_steps(tally.lost_earlier)}, before a success."
    if lost:
        miss = 0.5 ** tally.scored[lost]
        chance = f"{miss:.0%}" if miss >= 0.01 else "under 1%"
        yield (
            f"An arm that succeeds half the time would fail {tally.scored[lost]} trial(s) from step {lost} with a "
            f"chance of {chance}. --trials adds more."
        )


def _steps(steps: list[int]) -> str:
    if len(steps) > 2 and steps[-1] - steps[0] == len(steps) - 1:
        return f"steps {steps[0]} to {steps[-1]}"
    return f"step{'s' * (len(steps) > 1)} {', '.join(map(str, steps))}"


def _rate(tally: "Tally", arm: str, step: int) -> str:
    if not tally.scored[step]:
        return f"No branch from step {step} has a grade."
    return f"From step {step}, {arm} succeeded in {tally.successes[step]} of {tally.scored[step]} scored branch(es)."


def _described(branch: "LoggedBranch") -> str:
    result = branch.result
    reason = "" if not result or result.is_success else f": {result.detail or result.end_reason}"
    return f"  {branch.episode.episode_id}  from step {branch.start.step}  {branch.status}{' '.join(reason.split())}"


def _print_spend(outcome: "Outcome", arm: str, is_illustrative: bool) -> None:
    if (progress := outcome.progress) and progress.calls:
        known = f"{dollars(progress.spend_usd)} for those with a price{' (illustrative)' * is_illustrative}"
        spend = "cost unknown" if progress.spend_usd is None else known
        own = progress.calls - progress.others_calls
        others = f", and its judge or customer {progress.others_calls}" if progress.others_calls else ""
        say(f"In this episode's branches, {arm} has made {own} call(s){others}: {spend}.", "dim")
