"""This version beside the first one, in turn on the same machine. It needs a clone with its history."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.large_logs import write_large_logs
from benchmarks.measures.publishing import MILLION
from benchmarks.processes import measured
from benchmarks.workload import CALLS_PER_TASK, EXECTAX, Bench

FIRST_RELEASE = "09ebc63"
_ROOT = Path(__file__).parents[2]


def first_release(bench: Bench) -> Iterator[Figure]:
    earlier = bench.new_folder()
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=_ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x"], cwd=earlier, input=archive, check=True)
    samples: dict[Path, Path] = {}

    def exectax(version: Path, *arguments: object) -> float:
        # Each version in this one's environment, so that only our own code differs.
        return measured(["env", f"PYTHONPATH={version / 'orchestration'}", EXECTAX, *arguments]).wall_s

    def small_run(version: Path) -> float:
        path = bench.write_benchmark(25, f"instant-{CALLS_PER_TASK}", f"erratic-{CALLS_PER_TASK}")
        samples[version] = path.parent / "home" / "raw" / "small"
        return exectax(version, "run", path, "--run", "small", "--home", path.parent / "home")

    def large_publish(version: Path) -> float:
        home = bench.new_folder()
        write_large_logs(samples[version], home / "raw", MILLION)
        os.sync()
        wall_s = exectax(version, "publish", "--home", home)
        shutil.rmtree(home)
        return wall_s

    def compared(measure: str, take: Callable[[Path], float], most: float) -> Figure:
        rounds = [(take(earlier), take(_ROOT)) for _ in range(bench.rounds)]
        then, now = map(median, zip(*rounds, strict=True))
        found = f"{now:.0f} s against {then:.0f} s: {now / then:.2f} x"
        return Figure(measure, f"{most:g} x the first version", found, now <= most * then)

    for version in (earlier, _ROOT):
        small_run(version)  # compiles its bytecode, and has dbt parse its project
    yield compared("a small run with its publish", small_run, 1)
    yield compared("publish of 1 million calls", large_publish, 1.2)
