"""`exectax ui`, driven through the API that its pages use."""

import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from tests.support.cli import EXECTAX

_SCHEDULE = '{repositoryLocationName: "exectax.defs.served", repositoryName: "__repository__", scheduleName: "refresh"}'


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(2)
    return value


@dataclass
class Ui:
    port: int
    process: subprocess.Popen

    def ask(self, query):
        answer = httpx.post(f"http://127.0.0.1:{self.port}/graphql", json={"query": query}, timeout=120).json()
        assert "errors" not in answer, answer
        (value,) = answer["data"].values()
        return value

    def runs(self):
        """Newest first."""
        return self.ask("{runsOrError {... on Runs {results {id status}}}}")["results"]

    def tick(self):
        """Has the daemon launch the schedule once, and returns that run's final status."""
        before = len(self.runs())
        state = "{... on ScheduleStateResult {scheduleState {id}}}"
        started = self.ask(f"mutation {{startSchedule(scheduleSelector: {_SCHEDULE}) {state}}}")
        wait_for(lambda: len(self.runs()) > before)

        def final_status():
            # Stopped again and again: the daemon can write its own, running, copy back just after a tick.
            self.ask(f'mutation {{stopRunningSchedule(id: "{started["scheduleState"]["id"]}") {state}}}')
            status = self.runs()[0]["status"]
            return status if status in ("SUCCESS", "FAILURE", "CANCELED") else None

        return wait_for(final_status)


@contextmanager
def serve_ui(benchmark, home, env=None):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [EXECTAX, "ui", benchmark, "--home", home.root, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            assert any(f"127.0.0.1:{port}" in line for line in process.stdout), "the UI didn't start"
            yield Ui(port, process)
        finally:
            process.terminate()
