"""Failures that are explained in a message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ExectaxError(Exception):
    exit_status = 1


class InputError(ExectaxError):
    """The user can fix it: a spec, a flag, a key, a file to import."""

    exit_status = 2


class StorageError(ExectaxError):
    """A raw log can't be written, or is damaged."""


class ToolError(Exception):
    """Raise from a tool to fail the way an HTTP API does. A status of 429 or 5xx marks the error as transient."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@contextmanager
def explained_writes(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Can't write to {folder}: {error.strerror}. Fix that, then repeat the command.") from error
