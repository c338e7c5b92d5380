"""Runs a command, and measures it with every process that it starts."""

import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_EVERY_S = 0.1
_ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_bytes: float
    """The largest sum of the resident memory of all its processes at one moment."""


def measured(command: Sequence[object], until: Callable[[], bool] = lambda: False) -> Usage:
    """Runs it to its end, which must be a success, or ends it as soon as `until` holds."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)), stdout=output, stderr=output, env=environment, cwd=_ROOT, start_new_session=True
        )
        # Waiting on a thread of its own times the exit exactly, not at the next sample.
        waiter = threading.Thread(target=os.waitid, args=(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT))
        waiter.start()
        peak_bytes, is_stopped = 0.0, False
        try:
            while waiter.is_alive() and not (is_stopped := until()):
                peak_bytes = max(peak_bytes, _summed(process, lambda each: each.memory_info().rss))
                waiter.join(_SAMPLE_EVERY_S)
            wall_s, cpu_s = time.perf_counter() - started, _summed(process, _cpu_s)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            waiter.join()
        if process.wait() and not is_stopped:
            output.seek(0)
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{output.read()[-3000:]}")
    return Usage(wall_s, cpu_s, peak_bytes)


def _summed(root: psutil.Process, amount: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += amount(process)
    return total


def _cpu_s(process: psutil.Process) -> float:
    """With that of its children which have ended."""
    times = process.cpu_times()
    return float(times.user + times.system + times.children_user + times.children_system)
