"""Roughly how many calls a benchmark will make, and what they will cost."""

from dataclasses import dataclass
from functools import cache

from exectax.agent.guards.restate_goal import EVERY_TURNS
from exectax.llm.prices import Billed, cost_usd, prices_of
from exectax.llm.windows import memory_tokens
from exectax.runner.episodes import applies
from exectax.specs.arms import Arm
from exectax.specs.loading import LoadedBenchmark
from exectax.specs.suite import Suite, Task
from exectax.traffic.tasks import LoggedTask
from exectax.units import total

INPUT_TOKENS_PER_CALL = 2_500
OUTPUT_TOKENS_PER_CALL = 200
TOKENS_PER_PAGE = 1_000
TOKENS_PER_SCREENSHOT = 1_500
SPEND_ASSUMES = (
    f"Spend assumes {INPUT_TOKENS_PER_CALL:,} input and {OUTPUT_TOKENS_PER_CALL:,} output tokens a call, and no cache. "
    f"Each page in memory adds {TOKENS_PER_PAGE:,}, and each screenshot {TOKENS_PER_SCREENSHOT:,}."
)
REPLAY_SPEND_ASSUMES = (
    "Spend assumes the logged tokens of each call, and no cache. Where the log has none, it takes a token for 4 "
    f"characters of the request, and {OUTPUT_TOKENS_PER_CALL:,} output tokens."
)


@dataclass(frozen=True)
class Estimate:
    """Spend is as SPEND_ASSUMES says, and None for an unpriced arm."""

    arm: str
    episodes: int
    calls: int
    """When each task takes its depth (else half its step limit), and no reply is malformed."""
    most_calls: int
    """When each step is used and takes every attempt."""
    spend_usd: float | None
    most_spend_usd: float | None


def estimate(benchmark: LoadedBenchmark) -> list[Estimate]:
    return [(_replay_estimate if benchmark.is_replay else _estimate)(benchmark, arm) for arm in benchmark.spec.arms]


def _replay_estimate(benchmark: LoadedBenchmark, arm: Arm) -> Estimate:
    spec, prices = benchmark.spec, prices_of(arm)
    tasks = (task for suite in benchmark.suites for task in suite.tasks if applies("clean", suite, task, arm))
    costs = [
        cost_usd(prices, Billed(task.input_tokens, task.output_tokens or OUTPUT_TOKENS_PER_CALL))
        for task in tasks
        if isinstance(task, LoggedTask)
    ]
    rounds, once_usd = spec.trials * (1 + len(spec.concurrency_sweep)), total(costs)
    calls, spend_usd = rounds * len(costs), None if once_usd is None else rounds * once_usd
    return Estimate(arm.name, calls, calls, calls, spend_usd, spend_usd)


def _estimate(benchmark: LoadedBenchmark, arm: Arm) -> Estimate:
    spec, prices, memory = benchmark.spec, list(map(prices_of, arm.endpoints)), memory_tokens(arm)
    episodes = calls = most_calls = remembered = most_remembered = 0
    for suite in benchmark.suites:
        for task in suite.tasks:
            conditions = sum(applies(condition, suite, task, arm) for condition in spec.conditions)
            settings = conditions + len(spec.concurrency_sweep)
            steps, most_turns = _likely_steps(suite, task), _most_turns(suite, arm)
            per_step = TOKENS_PER_PAGE + arm.vision * TOKENS_PER_SCREENSHOT if task.start_url else 0
            episodes += (count := settings * spec.trials)
            calls += count * steps
            most_calls += count * most_turns * arm.max_attempts
            remembered += count * _remembered_tokens(steps, per_step, memory)
            most_remembered += count * _remembered_tokens(most_turns, per_step, memory) * arm.max_attempts

    def spend_usd(calls: int, remembered: int) -> float | None:
        # One average call is priced, since a price can depend on the size of a prompt.
        call = Billed(INPUT_TOKENS_PER_CALL + remembered // max(calls, 1), OUTPUT_TOKENS_PER_CALL)
        known = [usd for each in prices if (usd := cost_usd(each, call)) is not None]
        return calls * max(known) if len(known) == len(prices) else None  # of a team's two models, the dearer

    return Estimate(
        arm.name, episodes, calls, most_calls, spend_usd(calls, remembered), spend_usd(most_calls, most_remembered)
    )


@cache
def _remembered_tokens(turns: int, per_turn: int, memory: int) -> int:
    """The tokens that an episode's pages add to all of its prompts together."""
    return sum(min(memory, turn * per_turn) for turn in range(1, turns + 1))


def _most_turns(suite: Suite, arm: Arm) -> int:
    turns = suite.max_steps * (3 if arm.team else 1)  # each action can have a delegation before it and a report after
    turns += 2 * suite.max_steps * arm.objections  # a ruling, and the report that follows it
    confirmations = suite.max_steps if arm.write_confidence else 0
    return turns + (turns // EVERY_TURNS if arm.restate_goal else 0) + bool(arm.escalate_below) + confirmations


def _likely_steps(suite: Suite, task: Task) -> int:
    return min(suite.max_steps, 1 + (task.depth or suite.max_steps // 2))
