"""An arm's results by task, read from the marts: the warehouse's and a release's alike."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from duckdb import DuckDBPyRelation
from numpy.typing import ArrayLike

from exectax.statistics.estimates import Floats
from exectax.statistics.intervals import Indices, Timings
from exectax.statistics.metrics import Clusters

_SUMS = {
    "scored_episodes": "is_scored",
    "completed_episodes": "is_completed",
    "timed_episodes": "is_completed and duration_ms is not null",
    "unlogged_episodes": "is_unlogged",
    "successes": "is_success",
    "silent_failures": "is_claimed_success and not is_success",
    "productive_calls": "productive_calls",
    "wasted_calls": "wasted_calls",
    "unjudged_calls": "unjudged_calls",
    "answered_calls": "answered_calls",
    "costed_calls": "costed_calls",
    "cost_usd": "cost_usd",
    "priced_episodes": "cost_usd is not null",
}


@dataclass(frozen=True)
class Task:
    suite: str
    task_id: str
    identity: str | None
    family: str | None
    cluster_id: str


@dataclass(frozen=True)
class Sample:
    tasks: list[Task]
    sums: dict[str, Floats]
    """One value for each task."""
    durations_ms: list[list[float]]

    def take(self, chosen: Indices) -> "Sample":
        sums = {name: values[chosen] for name, values in self.sums.items()}
        return Sample([self.tasks[i] for i in chosen], sums, [self.durations_ms[i] for i in chosen])

    def clustered(self, cluster_ids: ArrayLike) -> Clusters:
        """Given the cluster of each task."""
        names, cluster = np.unique(cluster_ids, return_inverse=True)
        sums = {
            field.name: np.bincount(cluster, self.sums[field.name], len(names)).astype(float)
            for field in fields(Clusters)
            if field.name in self.sums
        }
        return Clusters(**sums, durations=timings(self.durations_ms, cluster))


def timings(milliseconds: Sequence[Sequence[float]], cluster: Indices) -> Timings:
    """Given the cluster of each list of times."""
    lengths = [len(times) for times in milliseconds]
    return Timings(np.concatenate([[], *milliseconds]), np.repeat(cluster, lengths), int(cluster.max(initial=-1)) + 1)


def read_samples(episodes: DuckDBPyRelation, task_results: DuckDBPyRelation, by: str) -> dict[tuple[str, ...], Sample]:
    """One sample for each value of the columns `by`, which must keep conditions apart if `episodes` has several."""
    sums = ", ".join(f"coalesce(sum(cast({value} as double)), 0)" for value in _SUMS.values())
    tasks = task_results.select("run_id, suite, task_id, task_identity").distinct()
    per_task = episodes.join(tasks, "run_id, suite, task_id").aggregate(
        f"""[{by}] as sample, [suite, task_id, task_identity, family, cluster_id] as task, [{sums}] as sums,
        coalesce(list(duration_ms) filter (where {_SUMS["timed_episodes"]}), []) as durations""",
        "sample, task",
    )
    rows = per_task.aggregate(
        "sample, list(task order by task), list(sums order by task), list(durations order by task)", "sample"
    )
    return {
        tuple(key): Sample([Task(*task) for task in listed], dict(zip(_SUMS, np.array(values).T, strict=True)), times)
        for key, listed, values, times in rows.fetchall()
    }
