"""The code location that `exectax ui` serves."""

import os
from pathlib import Path

import dagster as dg

from exectax.defs.executors import executor_for
from exectax.defs.graph import benchmark_definitions
from exectax.home import Home
from exectax.specs.loading import load_benchmark

_benchmark = load_benchmark(os.environ["EXECTAX_BENCHMARK"])

defs = dg.Definitions.merge(
    benchmark_definitions(_benchmark, Home(Path(os.environ["EXECTAX_HOME"]))),
    dg.Definitions(executor=executor_for(_benchmark.spec.workers)),  # for assets that are materialized without a job
)
