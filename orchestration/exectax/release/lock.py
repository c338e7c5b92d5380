"""One publish at a time in a home."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from exectax.errors import StorageError
from exectax.home import Home


@contextmanager
def publishing(home: Home) -> Iterator[None]:
    """Waits for its turn to load, build and ship. The operating system frees the lock when its process dies.

    A thread that holds it may take it again.
    """
    try:
        home.work.mkdir(parents=True, exist_ok=True)
        held = FileLock(home.work.resolve() / "publish.lock", is_singleton=True).acquire()
    except OSError as error:
        raise StorageError(f"Can't write to {home.work}: {error.strerror}.") from error
    with held:
        yield
