"""Where a benchmark's steps run: in this process, in several, or on Celery's workers."""

import multiprocessing.util
import os
import threading
from importlib.util import find_spec

import dagster as dg

from exectax.errors import InputError

BROKER_VARIABLE = "EXECTAX_BROKER_URL"


def uses_celery() -> bool:
    is_asked = bool(os.environ.get(BROKER_VARIABLE))
    if is_asked and not find_spec("dagster_celery"):
        raise InputError(f"{BROKER_VARIABLE} is set, which needs the `celery` extra. Install exectax with it.")
    return is_asked


def executor_for(workers: int) -> dg.ExecutorDefinition:
    if uses_celery():
        from exectax.defs.celery import executor

        return executor
    if workers == 1:
        return dg.in_process_executor
    if multiprocessing.parent_process():  # each worker builds the job again
        multiprocessing.util.Finalize(None, _wait_for_termination_thread, exitpriority=0)
    # Every step gets a process of its own. Forking them from one that has done the imports saves seconds on each.
    forked = {"forkserver": {"preload_modules": ["exectax.defs.graph"]}}
    return dg.multiprocess_executor.configured({"max_concurrent": workers, "start_method": forked})


def _wait_for_termination_thread() -> None:
    """Dagster's thread briefly holds a lock as its worker exits. If it died holding it, Ctrl-C would hang."""
    for thread in threading.enumerate():
        if thread.name == "termination-handler":
            thread.join(timeout=10)
