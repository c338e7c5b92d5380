"""Runs a job on the home's instance and waits for it, for the commands."""

from dataclasses import dataclass
from pathlib import Path

import dagster as dg

from exectax.defs.executors import uses_celery
from exectax.defs.failures import raise_first_failure
from exectax.defs.graph import PUBLISH_JOB, RUN_JOB, benchmark_definitions, publish_definitions
from exectax.defs.instance import open_instance
from exectax.defs.partitions import add_run
from exectax.defs.publishing import RELEASE
from exectax.home import Home
from exectax.specs.loading import LoadedBenchmark, load_benchmark

# The event log still gets everything, for the UI.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Outcome:
    release: Path
    stopped: dict[str, str]
    """The arms that were stopped, and why."""


def launch_publish(home: Home) -> Outcome:
    with open_instance(home) as instance:
        job = publish_definitions(home).resolve_job_def(PUBLISH_JOB)
        return _outcome(job.execute_in_process(_QUIET, instance, raise_on_error=False))


def launch_run(benchmark: LoadedBenchmark, home: Home, run_id: str) -> Outcome:
    if uses_celery():
        from exectax.defs.celery import require_worker

        require_worker()
    with open_instance(home) as instance:
        job = benchmark_definitions(benchmark, home).resolve_job_def(RUN_JOB)
        tags = add_run(instance, benchmark.spec, run_id)
        if benchmark.spec.workers == 1 and not uses_celery():
            return _outcome(job.execute_in_process(_QUIET, instance, raise_on_error=False, tags=tags))
        paths = {"benchmark": str(benchmark.path), "home": str(home.root)}
        portable = dg.build_reconstructable_job(__name__, "load_run_job", reconstructable_kwargs=paths)
        return _outcome(dg.execute_job(portable, instance, _QUIET, tags))


def load_run_job(benchmark: str, home: str) -> dg.JobDefinition:
    """How a worker process finds the job again."""
    return benchmark_definitions(load_benchmark(benchmark), Home(Path(home))).resolve_job_def(RUN_JOB)


def _outcome(result: dg.ExecuteInProcessResult | dg.JobExecutionResult) -> Outcome:
    raise_first_failure(result.all_events)
    notes = [event.asset_observation_data.asset_observation.metadata for event in result.get_asset_observation_events()]
    stopped = {str(note["arm"].value): str(note["stopped"].value) for note in notes if "stopped" in note}
    (release,) = (event for event in result.get_asset_materialization_events() if event.asset_key == RELEASE)
    return Outcome(Path(str(release.materialization.metadata["path"].value)), stopped)
