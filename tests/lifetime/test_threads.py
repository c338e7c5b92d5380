"""Threads that a user's tool leaves hanging."""

import subprocess
import sys
from pathlib import Path

import pytest

from exectax.home import Home
from exectax.rawlog import read_run
from tests.support.bench import RIGHT, in_turn, lookups, write_benchmark
from tests.support.cli import exectax
from tests.support.provider import ScriptedProvider, call

CODE = """
import asyncio
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

POOL = ThreadPoolExecutor(100)


def in_a_pool() -> None:
    with ThreadPoolExecutor() as pool:
        pool.submit(time.sleep, 600).result()


def with_its_own_timeout() -> None:
    POOL.submit(time.sleep, 600).result(timeout=0.01)


def in_a_process_pool() -> None:
    ProcessPoolExecutor(1).submit(time.sleep, 600).result()


def in_a_plain_thread() -> None:
    threading.Thread(target=time.sleep, args=[600], daemon=False).start()
    time.sleep(600)


async def in_the_loops_pool() -> None:
    # More than the 32 threads that asyncio's own pool has at most.
    await asyncio.gather(*(asyncio.to_thread(time.sleep, 600) for _ in range(33)))
"""
TOOLS = ("in_a_pool", "with_its_own_timeout", "in_a_process_pool", "in_a_plain_thread", "in_the_loops_pool")
SUITE = {"tools": "./hanging.py", "tool_timeout_s": 0.3}
PROGRAM = """
import atexit, sys
from tests.support.bench import run

atexit.register(print, "exit handlers ran")
run(sys.argv[1], name="run")
sys.exit(7)
"""


@pytest.fixture
def provider(tmp_path):
    (tmp_path / "hanging.py").write_text(CODE)
    with ScriptedProvider(in_turn(*map(call, TOOLS), RIGHT)) as provider:
        yield provider


@pytest.mark.slow
def test_a_process_whose_tools_hang_in_threads_finishes_its_episode_and_exits_as_usual(tmp_path, provider):
    command = [sys.executable, "-c", PROGRAM, write_benchmark(tmp_path, provider, suite=SUITE)]

    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=60)

    assert (ended.returncode, ended.stdout, ended.stderr) == (7, "exit handlers ran\n", "")
    steps = list(read_run(Home(tmp_path / "home").raw / "run", ["step"]))
    assert [step.action for step in steps if step.is_transient] == list(TOOLS)
    assert steps[-1].action == "finish"


@pytest.mark.slow
def test_workers_whose_tools_hang_in_threads_end_and_the_run_is_published(tmp_path, provider):
    path = write_benchmark(tmp_path, provider, tasks=lookups(2), suite=SUITE, workers=2)

    ended = exectax("run", path, "--home", tmp_path / "home", timeout=500)

    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False), ended.stderr
    assert Home(tmp_path / "home").latest.is_dir()
