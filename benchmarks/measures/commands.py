"""How long the everyday commands take."""

from collections.abc import Iterator
from statistics import median

from benchmarks.figures import Figure
from benchmarks.processes import measured
from benchmarks.workload import EXECTAX, Bench

QUERY = "select arm, success_rate, execution_tax from scorecard"


def commands(bench: Bench) -> Iterator[Figure]:
    path = bench.write_benchmark(0, "instant-1", suites=["web"])
    home = ["--home", bench.small_home.root]
    yield _timed("`exectax --help`", ["--help"], 0.5, 5)
    yield _timed("`exectax check` of the suite `web`", ["check", path, *home], 2, 5)
    yield _timed("`exectax query`", ["query", QUERY, *home], 1, 5)
    yield _timed("warm `exectax publish` of a small home", ["publish", *home], 30, bench.rounds)


def _timed(measure: str, arguments: list[object], target_s: float, times: int) -> Figure:
    wall_s = median(measured([EXECTAX, *arguments]).wall_s for _ in range(times))
    return Figure(measure, f"{target_s:g} s", f"{wall_s:.2f} s", wall_s <= target_s)
