"""Shows a run's episodes, calls and spend while it goes: a bar on a terminal, else a line now and then."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars

from exectax.cli.scorecard import dollars
from exectax.cli.terminal import error_console
from exectax.defs.progress import ProgressFile
from exectax.home import Home
from exectax.runner.ledger import Progress
from exectax.runner.planning import Plan

_REFRESH_S = 0.25
_LINE_EVERY_S = 30


@contextmanager
def showing_progress(home: Home, plan: Plan, is_illustrative: bool) -> Iterator[None]:
    source = ProgressFile(home, plan.run_id)
    source.flush()  # forgets an earlier command's
    columns = (
        bars.SpinnerColumn(),
        bars.BarColumn(20),
        bars.TextColumn("{task.description}"),
        bars.TimeElapsedColumn(),
    )
    bar = bars.Progress(
        *columns, console=error_console, auto_refresh=False, disable=not error_console.is_interactive, transient=True
    )
    task = bar.add_task("starting", total=None)
    has_ended = threading.Event()

    def follow() -> None:
        shown, line_due = None, 0.0
        while not has_ended.wait(_REFRESH_S):
            if (progress := source.read()) and progress != shown:
                text = _describe(progress, is_illustrative)
                is_complete = progress.episodes_done == progress.episodes
                # A finished bar would stop its spinner and clock while the release is still being made.
                bar.update(
                    task, description=text, completed=progress.episodes_done, total=progress.episodes + is_complete
                )
                if bar.disable and (is_complete or time.monotonic() >= line_due):
                    error_console.print(text, soft_wrap=True)
                    shown, line_due = progress, time.monotonic() + _LINE_EVERY_S
            bar.refresh()

    follower = threading.Thread(target=follow, daemon=True)
    with bar:
        follower.start()
        try:
            yield
        finally:
            has_ended.set()
            follower.join()


def _describe(progress: Progress, is_illustrative: bool) -> str:
    spend = "spend unknown" if progress.spend_usd is None else dollars(progress.spend_usd)
    text = f"{progress.episodes_done:,}/{progress.episodes:,} episodes, {progress.calls:,} calls, {spend}"
    text += " (illustrative)" if is_illustrative and progress.spend_usd is not None else ""
    return f"{text}; publishing" if progress.episodes_done == progress.episodes else text
