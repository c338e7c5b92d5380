"""The whole graph: episodes, raw tables, marts, release."""

import dagster as dg

from exectax.defs.episodes import episodes_asset
from exectax.defs.executors import executor_for
from exectax.defs.publishing import publishing_assets
from exectax.defs.schedule import freshness_policy, refresh_schedule
from exectax.home import Home
from exectax.specs.loading import LoadedBenchmark

RUN_JOB = "benchmark"
PUBLISH_JOB = "publish"


def benchmark_definitions(benchmark: LoadedBenchmark, home: Home) -> dg.Definitions:
    spec = benchmark.spec
    episodes = [episodes_asset(benchmark, suite.name, home) for suite in benchmark.suites]
    freshness = freshness_policy(spec.schedule) if spec.schedule else None
    publishing = publishing_assets(home, after=episodes, freshness=freshness)
    # Set on the jobs alone: as the default, it would run the jobs of any definitions that these are merged with.
    executor = executor_for(spec.workers)
    description = "Episodes, marts, gate and release, as `exectax run` does."
    run_job = dg.define_asset_job(RUN_JOB, [*episodes, publishing], description=description, executor_def=executor)
    return dg.Definitions(
        assets=[*episodes, publishing],
        jobs=[run_job, _publish_job(publishing, executor)],
        schedules=[refresh_schedule(spec, RUN_JOB)] if spec.schedule else [],
    )


def publish_definitions(home: Home) -> dg.Definitions:
    """The part of the graph that needs no benchmark."""
    publishing = publishing_assets(home)
    return dg.Definitions(assets=[publishing], jobs=[_publish_job(publishing, dg.in_process_executor)])


def _publish_job(publishing: dg.AssetsDefinition, executor: dg.ExecutorDefinition):  # type: ignore[no-untyped-def]  # Dagster doesn't export its type
    description = "Marts, gate and release from the raw logs alone, as `exectax publish` does."
    return dg.define_asset_job(PUBLISH_JOB, [publishing], description=description, executor_def=executor)
