"""Benchmarks with uneven tasks, whose true figures are known.

`python -m tests.statistics.simulation` prints the tables that docs/methods.md sums up.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np

from exectax.metrics import COMPARED, METRICS
from exectax.statistics.comparing import is_difference_shown
from exectax.statistics.estimates import ALPHA, difference
from exectax.statistics.estimators import ESTIMATORS, SUMS, Clusters
from exectax.statistics.intervals import Timings

GRID = list(product((25, 30, 100), (0.1, 0.5, 0.9), (0.006, 0.016, 0.186)))
MOST_TRIALS = 6


@dataclass(frozen=True)
class Tasks:
    """The tasks of many simulated benchmarks, a row for each benchmark."""

    trials: np.ndarray
    chance: np.ndarray
    malformed: np.ndarray
    length: np.ndarray


def draw_tasks(rng, shape, success, malformed, calls_alike=None):
    """Tasks whose trials correlate at 0.5. Length and malformed rate vary by about 60% and 100% of the mean."""
    weight = 1 / calls_alike - 1 if calls_alike else 1 / malformed
    return Tasks(
        trials=rng.integers(1, MOST_TRIALS + 1, shape),
        chance=rng.beta(success, 1 - success, shape),
        malformed=rng.beta(weight * malformed, weight * (1 - malformed), shape).clip(max=0.9),
        length=rng.lognormal(np.log(3), 0.55, shape),
    )


def play(rng, tasks, success=1.0, malformed=1.0, pace=1.0):
    """An arm's results, with its chances and times scaled. Failures run longer, and later calls cost more."""
    samples, clusters = tasks.trials.shape
    shape = (samples, clusters, MOST_TRIALS)
    is_run = np.arange(MOST_TRIALS) < tasks.trials[..., None]
    is_success = rng.random(shape) < success * tasks.chance[..., None]
    productive = 1 + rng.poisson(tasks.length[..., None] * np.where(is_success, 1, 1.5))
    wasted = rng.negative_binomial(productive, 1 - (malformed * tasks.malformed[..., None]).clip(max=0.9))
    calls = productive + wasted
    durations = np.where(is_run, pace * 1000 * calls * rng.lognormal(0, 0.3, shape), np.nan)

    def total(values):
        return (values * is_run).sum(-1).astype(float)

    sums = {
        **dict.fromkeys(SUMS, total(0)),
        **dict.fromkeys(["scored_episodes", "completed_episodes", "priced_episodes"], total(1)),
        "successes": total(is_success),
        "productive_calls": total(productive),
        "wasted_calls": total(wasted),
        "cost_usd": total(0.001 * calls * (1 + productive / 10)),
    }
    return Clusters(sums, Timings(durations.reshape(samples, -1), np.arange(clusters).repeat(MOST_TRIALS), clusters))


@cache
def truth(success, malformed):
    """The figures of 200,000 tasks, by the plain formulas."""
    rng = np.random.default_rng(0)
    arm = play(rng, draw_tasks(rng, (1, 200_000), success, malformed))
    rate = arm["successes"].sum() / arm["scored_episodes"].sum()
    tax = arm["wasted_calls"].sum() / arm["productive_calls"].sum()
    return {
        "success_rate": rate,
        "retry_rate": tax / (1 + tax),
        "execution_tax": tax,
        "raa": rate * (1 - tax),
        "raa_bounded": rate / (1 + tax),
        "cost_per_task_usd": arm["cost_usd"].sum() / arm["completed_episodes"].sum(),
        "cost_per_success_usd": arm["cost_usd"].sum() / arm["successes"].sum(),
        "episode_p50_ms": np.nanquantile(arm.durations.milliseconds, 0.5),
        "episode_p95_ms": np.nanquantile(arm.durations.milliseconds, 0.95),
    }


@dataclass(frozen=True)
class Measures:
    coverage: dict
    width: dict
    """The median interval's width / that of the middle 95% of the estimates."""
    false_alarms: dict
    found: dict
    """How often an arm is called worse that has 0.6 of the success, three times the malformed rate, 1.3 of the time."""


def verdicts(metric, arm, other, alpha=ALPHA):
    """For each benchmark, 1 if the arm is called better than the other, -1 if worse, and else 0."""
    gap = difference(*(ESTIMATORS[metric](side, alpha) for side in (arm, other)))
    is_better = (gap.value > 0) == METRICS[metric].is_higher_better
    return is_difference_shown(METRICS[metric], [arm, other], gap, alpha) * np.where(is_better, 1, -1)


def measure(clusters, success, malformed, samples=2000):
    rng = np.random.default_rng([clusters, round(success * 1000), round(malformed * 1000)])
    tasks = draw_tasks(rng, (samples, clusters), success, malformed)
    arm, twin, worse = play(rng, tasks), play(rng, tasks), play(rng, tasks, success=0.6, malformed=3, pace=1.3)
    measures = Measures({}, {}, {}, {})
    for metric, true in truth(success, malformed).items():
        estimate = ESTIMATORS[metric](arm, ALPHA)
        is_known = ~np.isnan(estimate.value)
        measures.coverage[metric] = ((estimate.low <= true) & (true <= estimate.high))[is_known].mean()
        spread = np.ptp(np.quantile(estimate.value[is_known], [0.025, 0.975]))
        measures.width[metric] = np.median((estimate.high - estimate.low)[is_known]) / spread
        if METRICS[metric].compared_on:
            measures.false_alarms[metric] = (verdicts(metric, twin, arm) != 0).mean()
            measures.found[metric] = (verdicts(metric, worse, arm) < 0).mean()
    return measures


def bunched_tax_coverage(clusters, malformed, calls_alike, samples=2000):
    """The tax's coverage when a few tasks hold nearly all waste: two calls of a task correlate at `calls_alike`."""
    rng = np.random.default_rng(1)
    arm = play(rng, draw_tasks(rng, (samples, clusters), 0.5, malformed, calls_alike))
    tax, true = ESTIMATORS["execution_tax"](arm, ALPHA), arm["wasted_calls"].sum() / arm["productive_calls"].sum()
    return ((tax.low <= true) & (true <= tax.high)).mean()


def small_sample_false_alarms(metric, clusters, arms, trials, alike, samples=2000):
    """How often any two of some equal arms are called different, when costs and times come in whole calls.

    `alike` is the correlation of two episodes of one task, which is solved half of the time.
    """
    rng = np.random.default_rng([clusters, arms, trials])
    weight = (1 / alike - 1) / 2
    chance = rng.beta(weight, weight, (samples, clusters))
    episodes = np.full(chance.shape, float(trials))
    malformed = rng.choice([0, 0.3], (samples, 1))

    def played():
        wasted = rng.binomial(trials, malformed, chance.shape) * 1.0
        sums = {
            **dict.fromkeys(SUMS, 0 * episodes),
            **dict.fromkeys(["scored_episodes", "completed_episodes", "priced_episodes", "productive_calls"], episodes),
            "successes": rng.binomial(trials, chance) * 1.0,
            "wasted_calls": wasted,
            "cost_usd": episodes + wasted,
        }
        jitter = np.random.default_rng(int(wasted.sum())).lognormal(0, 0.05, chance.shape)
        return Clusters(sums, Timings(1000 * (1 + wasted) * jitter, np.arange(clusters), clusters))

    pairs = list(combinations([played() for _ in range(arms)], 2))
    return np.any([verdicts(metric, *pair, ALPHA / len(pairs)) for pair in pairs], axis=0).mean()


def _print_small_samples():
    print("\n| most false alarms | 2 arms | 5 arms |\n|---|---|---|")
    for metric in COMPARED:
        settings = list(product((5, 6, 8, 10, 16), (1, 3), (0.02, 0.5)))
        most = [max(small_sample_false_alarms(metric.name, n, arms, *rest) for n, *rest in settings) for arms in (2, 5)]
        print(f"| `{metric.name}` | {most[0]:.1%} | {most[1]:.1%} |")


def _print_tables():
    cells = {cell: measure(*cell) for cell in GRID}
    for name, spec in (("coverage", ".1%"), ("width", ".2f"), ("false_alarms", ".1%"), ("found", ".0%")):
        print(f"\n| {name.replace('_', ' ')} | 25 clusters | 30 clusters | 100 clusters |\n|---|---|---|---|")
        for metric in getattr(cells[GRID[0]], name):
            columns = [[getattr(cells[cell], name)[metric] for cell in GRID if cell[0] == n] for n in (25, 30, 100)]
            print(f"| `{metric}` |", " | ".join(f"{min(c):{spec}} to {max(c):{spec}}" for c in columns), "|")
    print("\n| calls correlate at | 25 clusters | 30 clusters | 100 clusters |\n|---|---|---|---|")
    for alike in (0.05, 0.1, 0.2):
        columns = [[bunched_tax_coverage(n, rate, alike) for rate in (0.006, 0.016)] for n in (25, 30, 100)]
        print(f"| {alike} |", " | ".join(f"{min(c):.1%} to {max(c):.1%}" for c in columns), "|")


if __name__ == "__main__":
    _print_tables()
    _print_small_samples()
