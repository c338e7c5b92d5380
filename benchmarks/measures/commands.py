"""How long the everyday commands take."""

from collections.abc import Iterable, Iterator
from statistics import median

from benchmarks.figures import Figure
from benchmarks.processes import measured
from benchmarks.workload import EXECTAX, Bench

QUERY = "select arm, success_rate, execution_tax from scorecard"


def commands(bench: Bench) -> Iterator[Figure]:
    path = bench.write_benchmark(0, "instant-1", suites=["web"])
    home = ["--home", bench.small_home.root]
    yield _timed("`exectax --help`", [["--help"]] * 5, 0.5)
    yield _timed("`exectax check` of the suite `web`", [["check", path, *home]] * 5, 2)
    yield _timed("`exectax query`", [["query", QUERY, *home]] * 5, 1)
    yield _timed("warm `exectax publish` of a small home", _publishes(bench), 30)


def _publishes(bench: Bench) -> Iterator[list[object]]:
    for _ in range(bench.rounds):
        for log in bench.small_home.raw.glob("*/*.jsonl"):
            log.touch()  # else there would be no run to load and build
        yield ["publish", "--home", bench.small_home.root]


def _timed(measure: str, repeats: Iterable[list[object]], target_s: float) -> Figure:
    wall_s = median(measured([EXECTAX, *arguments]).wall_s for arguments in repeats)
    return Figure(measure, f"{target_s:g} s", f"{wall_s:.2f} s", wall_s <= target_s)
