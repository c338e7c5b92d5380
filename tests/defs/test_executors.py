import multiprocessing
import threading
import time
from multiprocessing.synchronize import Event

from dagster._utils import start_termination_thread

from exectax.defs.executors import executor_for

FORKED = multiprocessing.get_context("fork")


class SlowToWake(Event):
    """Draws out the moment in which a thread that wakes holds the event's lock."""

    def wait(self, timeout=None):
        super().wait(timeout)
        with self._cond:
            self.is_held.set()
            time.sleep(0.5)


def end_as_a_worker_does(termination):
    executor_for(workers=2)
    is_done, termination.is_held = threading.Event(), threading.Event()
    start_termination_thread(termination, is_done)
    is_done.set()
    termination.set()
    termination.is_held.wait()


def test_a_worker_that_ends_leaves_free_the_lock_that_ctrl_c_needs():
    termination = SlowToWake(ctx=FORKED)
    worker = FORKED.Process(target=end_as_a_worker_does, args=[termination])
    worker.start()
    worker.join()

    is_free = termination._cond.acquire(timeout=1)  # apart, since the repr in a failed assert would wait for the lock
    assert (worker.exitcode, is_free) == (0, True)
