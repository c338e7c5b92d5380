"""Which interval each metric gets. The figures that are published beside them come from SQL."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from exectax.statistics.estimates import Estimate, Floats, product, quotient
from exectax.statistics.intervals import CALLS_ALIKE, Timings, mean, percentile, share


@dataclass(frozen=True)
class Clusters:
    """One arm's sums in each cluster. Calls and spend are those of all tries, scored or not."""

    scored_episodes: Floats
    completed_episodes: Floats
    successes: Floats
    silent_failures: Floats
    productive_calls: Floats
    wasted_calls: Floats
    cost_usd: Floats
    durations: Timings


def success_rate(sums: Clusters, alpha: float) -> Estimate:
    return share(sums.successes, sums.scored_episodes, alpha)


def retry_rate(sums: Clusters, alpha: float) -> Estimate:
    return share(sums.wasted_calls, sums.wasted_calls + sums.productive_calls, alpha, CALLS_ALIKE)


def execution_tax(sums: Clusters, alpha: float) -> Estimate:
    return retry_rate(sums, alpha).odds()


def raa(sums: Clusters, alpha: float) -> Estimate:
    return product(success_rate(sums, alpha), execution_tax(sums, alpha).complement()).within(-np.inf, 1)


def raa_bounded(sums: Clusters, alpha: float) -> Estimate:
    return product(success_rate(sums, alpha), retry_rate(sums, alpha).complement()).within(0, 1)


def cost_per_success_usd(sums: Clusters, alpha: float) -> Estimate:
    return quotient(mean(sums.cost_usd, sums.scored_episodes, alpha), success_rate(sums, alpha))


METRICS: dict[str, Callable[[Clusters, float], Estimate]] = {
    "success_rate": success_rate,
    "silent_failure_rate": lambda sums, alpha: share(sums.silent_failures, sums.scored_episodes, alpha),
    "retry_rate": retry_rate,
    "execution_tax": execution_tax,
    "raa": raa,
    "raa_bounded": raa_bounded,
    "cost_per_task_usd": lambda sums, alpha: mean(sums.cost_usd, sums.completed_episodes, alpha),
    "cost_per_success_usd": cost_per_success_usd,
    "episode_p50_ms": lambda sums, alpha: percentile(sums.durations, 0.5, alpha),
    "episode_p95_ms": lambda sums, alpha: percentile(sums.durations, 0.95, alpha),
}
