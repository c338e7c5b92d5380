"""Carries an explained error out of a Dagster step, which may have run in another process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import dagster as dg

from exectax.errors import ExectaxError

_INTERRUPTS = ("KeyboardInterrupt", "DagsterExecutionInterruptedError")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except ExectaxError as error:
        raise dg.Failure(str(error), metadata={"exit_status": error.exit_status}, allow_retries=False) from None


def raise_first_failure(events: Sequence[dg.DagsterEvent]) -> None:
    """Raises here what ended a Dagster run, if anything did."""
    steps = [event.step_failure_data for event in events if event.is_step_failure]
    runs = [event.job_failure_data for event in events if event.is_job_failure]
    errors = [step.error for step in steps if step.error] + [run.error for run in runs if run.error]
    if any(error.cls_name in _INTERRUPTS for error in errors):
        raise KeyboardInterrupt
    for step in steps:
        if (cause := step.user_failure_data) and "exit_status" in cause.metadata:
            error = ExectaxError(cause.description)
            error.exit_status = int(str(cause.metadata["exit_status"].value))
            raise error
    if runs:
        raise ExectaxError(f"The run failed unexpectedly.\n{errors[0].to_string() if errors else ''}")
