"""The scheduled refresh, and the warning when its release is overdue."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from exectax.defs.partitions import STEM_LENGTH, add_run
from exectax.errors import InputError
from exectax.specs.benchmark import Benchmark

# Enough ticks to reach a weekend from a Friday, at one a minute.
_A_FRIDAY = datetime(2027, 1, 1, tzinfo=UTC)
_TICKS_TO_EXAMINE = 1500


def refresh_schedule(benchmark: Benchmark, job_name: str) -> dg.ScheduleDefinition:
    def tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        run_id = f"{benchmark.name[:STEM_LENGTH]}-{context.scheduled_execution_time.astimezone(UTC):%Y%m%d-%H%M}"
        return dg.RunRequest(run_key=run_id, tags=add_run(context.instance, benchmark, run_id))

    return dg.ScheduleDefinition(
        name="refresh",
        job_name=job_name,
        execution_fn=tick,
        cron_schedule=benchmark.schedule,
        execution_timezone=benchmark.timezone,
        default_status=dg.DefaultScheduleStatus.STOPPED,
        description="Starts a fresh run of every arm, then publishes. It spends money.",
    )


def freshness_policy(cron: str) -> dg.FreshnessPolicy:
    """Warns when the release is a quarter older than the longest gap between ticks, and fails at twice the gap."""
    gap = _longest_gap(cron)
    return dg.FreshnessPolicy.time_window(warn_window=gap * 1.25, fail_window=gap * 2)


def _longest_gap(cron: str) -> timedelta:
    try:
        ticks = dg.TimeWindowPartitionsDefinition(cron_schedule=cron, start=_A_FRIDAY, fmt="%Y-%m-%d %H:%M")
    except dg.DagsterInvalidDefinitionError as error:
        raise InputError(f"schedule: {cron!r} is no cron expression. Mondays at 06:00 is '0 6 * * 1'.") from error
    gaps: list[timedelta] = []
    reached = _A_FRIDAY
    while len(gaps) < _TICKS_TO_EXAMINE and reached.year == _A_FRIDAY.year:
        window = ticks.get_next_partition_window(reached, respect_bounds=False)
        assert window
        gaps.append(window.end - window.start)
        reached = window.end
    return max(gaps)
