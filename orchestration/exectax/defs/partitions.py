"""Episodes are partitioned by run and arm. A run's partition key is its name."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import dagster as dg

from exectax.home import Home
from exectax.specs.benchmark import Benchmark

# Leaves room for a suffix within the length of a name.
STEM_LENGTH = 48


def _runs(benchmark: Benchmark) -> str:
    return f"{benchmark.name}_runs"


def runs_by_arms(benchmark: Benchmark) -> dg.MultiPartitionsDefinition:
    arms = dg.StaticPartitionsDefinition([arm.name for arm in benchmark.arms])
    return dg.MultiPartitionsDefinition({"run": dg.DynamicPartitionsDefinition(name=_runs(benchmark)), "arm": arms})


def partition_key(run_id: str, arm: str) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({"run": run_id, "arm": arm})


def arms_by_run(keys: Iterable[str]) -> dict[str, list[str]]:
    arms = defaultdict(list)
    for key in keys:
        arm, run_id = key.split("|")  # Dagster orders the dimensions by name
        arms[run_id].append(arm)
    return arms


def add_run(instance: dg.DagsterInstance, benchmark: Benchmark, run_id: str) -> dict[str, str]:
    """Makes the run's partitions, and returns the tags that select them all for one Dagster run."""
    instance.add_dynamic_partitions(_runs(benchmark), [run_id])
    return {
        "dagster/asset_partition_range_start": str(partition_key(run_id, benchmark.arms[0].name)),
        "dagster/asset_partition_range_end": str(partition_key(run_id, benchmark.arms[-1].name)),
    }


def offer_new_run(instance: dg.DagsterInstance, benchmark: Benchmark, home: Home) -> None:
    """Keeps one unused name among the partitions, so that nobody has to invent one in the UI."""
    names = (f"{benchmark.name[:STEM_LENGTH]}-{number}" for number in count(1))
    add_run(instance, benchmark, next(name for name in names if not (home.raw / name).exists()))
