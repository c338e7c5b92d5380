"""Carries a run's progress from its steps, in whichever process, to the command that waits for them."""

import json
import time
from contextlib import suppress

from exectax.home import Home
from exectax.runner.ledger import Progress

_INTERVAL_S = 0.2


class ProgressFile:
    """Every worker knows the whole run's progress, so the last to write is right. Losing an update does no harm."""

    def __init__(self, home: Home, run_id: str) -> None:
        self._path = home.work / "progress" / f"{run_id}.json"
        self._latest: Progress | None = None
        self._due = 0.0

    def update(self, progress: Progress) -> None:
        self._latest = progress
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        self._due = time.monotonic() + _INTERVAL_S
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            self._path.write_text(json.dumps(self._latest and vars(self._latest)))

    def read(self) -> Progress | None:
        with suppress(OSError, ValueError, TypeError):
            return Progress(**json.loads(self._path.read_bytes()))
        return None
