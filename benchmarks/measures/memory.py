"""Whether a running benchmark grows with its episodes."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.workload import TASKS, Bench


def memory(bench: Bench) -> Iterator[Figure]:
    # Episodes of one call, since it is their number that is in question.
    few, many = (
        bench.episodes(bench.write_benchmark(TASKS, "instant-1", trials=trials), TASKS * trials).usage.peak_bytes
        for trials in (1, 10)
    )
    yield Figure(
        f"memory of a run, from {TASKS} episodes to {10 * TASKS:,}",
        "at most 1.2 x",
        f"{many / few:.2f} x ({few / 1e6:.0f} MB, then {many / 1e6:.0f} MB)",
        many <= 1.2 * few,
    )
