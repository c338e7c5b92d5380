"""Paired differences between two arms, on the tasks that they share."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
import yaml
from scipy.special import ndtri

from exectax.home import TRANSFORMS
from exectax.statistics.estimates import ALPHA, Estimate, difference
from exectax.statistics.metrics import METRICS, Clusters
from exectax.statistics.samples import Sample, Task

Verdict = Literal["better", "worse", "too_close", "too_few"]

_MIN_COVERAGE = yaml.safe_load((TRANSFORMS / "dbt_project.yml").read_bytes())["vars"]["min_coverage"]
_POWER = 0.8
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Rule:
    evidence: str
    """A task is shared when both arms have some of this in it."""
    is_higher_better: bool
    is_rate: bool


COMPARED = {
    "success_rate": Rule("scored_episodes", is_higher_better=True, is_rate=True),
    "execution_tax": Rule("answered_calls", is_higher_better=False, is_rate=True),
    "raa_bounded": Rule("scored_episodes", is_higher_better=True, is_rate=True),
    "cost_per_success_usd": Rule("scored_episodes", is_higher_better=False, is_rate=False),
    "episode_p50_ms": Rule("timed_episodes", is_higher_better=False, is_rate=False),
}


@dataclass(frozen=True)
class Comparison:
    metric: str
    shared_tasks: int
    shared_clusters: int
    value: float | None = None
    other_value: float | None = None
    difference: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    verdict: Verdict = "too_few"
    more_tasks_needed: int | None = None


def _shared_tasks(sample: Sample, other: Sample) -> tuple[Sample, Sample]:
    """Both cut down to the tasks that they share, in one order."""
    places = {(task.suite, task.task_id): place for place, task in enumerate(other.tasks)}
    pairs = [
        (place, other_place)
        for place, task in enumerate(sample.tasks)
        if (other_place := places.get((task.suite, task.task_id))) is not None
        and len({task.identity, other.tasks[other_place].identity} - {None}) < 2
    ]
    chosen, other_chosen = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    return sample.take(chosen), other.take(other_chosen)


def compare(sample: Sample, other: Sample, tests: int = 1) -> list[Comparison]:
    """`sample` less `other`. `tests` such differences share one 5% chance of a false alarm."""
    sample, other = _shared_tasks(sample, other)
    cluster_ids = np.array(list(map(_cluster_id, sample.tasks, other.tasks)))

    @cache  # most often, every metric has the same tasks
    def sides(chosen: tuple[int, ...]) -> list[tuple[Sample, Clusters]]:
        places = np.array(chosen, dtype=np.intp)
        return [(side, side.clustered(cluster_ids[places])) for side in (sample.take(places), other.take(places))]

    def with_evidence(name: str) -> tuple[int, ...]:
        return tuple(np.flatnonzero(sample.sums[name] * other.sums[name]).tolist())

    return [_compare(metric, sides(with_evidence(rule.evidence)), ALPHA / tests) for metric, rule in COMPARED.items()]


def _compare(metric: str, sides: list[tuple[Sample, Clusters]], alpha: float) -> Comparison:
    rule = COMPARED[metric]
    (sample, sums), (other, other_sums) = sides
    result = Comparison(metric, len(sample.tasks), len(sums.successes))
    if not sample.tasks:
        return result
    first, second = METRICS[metric](sums, alpha), METRICS[metric](other_sums, alpha)
    value, other_value = (
        float(estimate.value) if _is_known(metric, side) and np.isfinite(estimate.value) else None
        for estimate, side in ((first, sample), (second, other))
    )
    result = replace(result, value=value, other_value=other_value)
    if value is None or other_value is None:
        return result
    gap = difference(first, second)
    result = replace(result, difference=float(gap.value))
    if not np.isfinite(gap.low + gap.high):
        return result
    larger = max(value, other_value)
    is_shown = max(gap.low, -gap.high) > _ROUNDING * larger
    if metric in {"success_rate", "raa_bounded"}:
        gap = (gap if is_shown else _with_unseen(gap, result.shared_clusters, alpha)).within(-1, 1)
    result = replace(result, ci_low=float(gap.low), ci_high=float(gap.high))
    if is_shown:
        return replace(result, verdict="better" if (gap.value > 0) == rule.is_higher_better else "worse")
    negligible = 0.01 if rule.is_rate else 0.05 * larger
    return replace(
        result, verdict="too_close", more_tasks_needed=_more_tasks(gap, negligible, len(sample.tasks), alpha)
    )


def _with_unseen(gap: Estimate, clusters: int, alpha: float) -> Estimate:
    """Arms that agree on nearly every cluster may still differ on as large a share as the sample could have missed."""
    unseen = 1 - alpha ** (1 / clusters)
    return replace(gap, low=np.minimum(gap.low, gap.value - unseen), high=np.maximum(gap.high, gap.value + unseen))


def _cluster_id(task: Task, other: Task) -> str:
    """An import may not know the family that the other run does."""
    return min((each.family is None, each.cluster_id) for each in (task, other))[1]


def _is_known(metric: str, sample: Sample) -> bool:
    """The rules by which the marts leave a figure NULL, applied to the shared tasks."""
    total = {name: float(values.sum()) for name, values in sample.sums.items()}
    if metric == "cost_per_success_usd":
        costed = total["costed_calls"] / total["answered_calls"] if total["answered_calls"] else 1
        logged = 1 - total["unlogged_episodes"] / total["completed_episodes"]
        return total["priced_episodes"] > 0 and costed * logged >= _MIN_COVERAGE
    return metric not in {"execution_tax", "raa_bounded"} or not total["unjudged_calls"]


def _more_tasks(gap: Estimate, negligible: float, tasks: int, alpha: float) -> int:
    """Sampling error falls with the root of the number of tasks, and the allowance for few of them faster."""
    size = abs(float(gap.value))
    margin = float(max(gap.below, gap.above) if 2 * size < negligible else min(gap.high, -gap.low) + size)
    if size + margin <= negligible:
        return 0
    error = float(np.linalg.norm(gap.influence))
    allowance = max(margin - ndtri(1 - alpha / 2) * error, 0)
    sampling = margin - allowance + ndtri(_POWER) * error
    target = max(size, negligible - size)
    # Solves sampling / root + allowance / root ** 2 = target.
    root = (sampling + math.sqrt(sampling**2 + 4 * allowance * target)) / (2 * target)
    return max(math.ceil(tasks * root**2) - tasks, 1)
