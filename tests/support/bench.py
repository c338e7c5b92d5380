"""Writes a benchmark's files and runs its episodes in this process, against a scripted provider."""

import itertools
import json
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

from exectax.home import Home
from exectax.rawlog import read_run, rebuild_prompts
from exectax.runner.planning import plan_run
from exectax.runner.running import run_episodes
from exectax.specs.loading import load_benchmark
from tests.support.provider import ScriptedProvider, call

DESK = '''
    from exectax import ToolError


    class Desk:
        def __init__(self):
            self.state = {"orders": {"1": "open", "2": "open"}}

        def status(self, order: str) -> str:
            """Look an order up.

            Raises:
                ToolError: there is no such order.
            """
            if order not in self.state["orders"]:
                raise ToolError(f"no order {order}", 404)
            return f"order {order} is {self.state['orders'][order]}, says the desk"

        def close(self, order: str) -> str:
            """Close an order."""
            self.status(order)
            self.state["orders"][order] = "closed"
            return "done"

        def busy(self) -> str:
            """Always overloaded."""
            raise ToolError("try later", 503)
'''
# The two replies that solve a task made by `lookups`.
LOOK, RIGHT = call("status", order="1"), call("finish", answer="open")


def lookups(count):
    return [{"id": f"t{n}", "goal": f"Look up order 1 (t{n}).", "expect": {"answer": "open"}} for n in range(count)]


def write_benchmark(folder, provider, arms=({},), tasks=None, suite=None, **fields):
    """Arms default to the scripted provider, under a model named after the arm. The suite's tools are DESK."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "desk.py").write_text(textwrap.dedent(DESK))
    suite = {"name": "desk", "tools": "./desk.py:Desk", "max_steps": 8, "tasks": tasks or lookups(1)} | (suite or {})
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
    arms = [{"name": "a", "model": f"openai/{arm.get('name', 'a')}", "api_base": provider.url} | arm for arm in arms]
    path = folder / "benchmark.yaml"
    path.write_text(yaml.safe_dump({"name": "test", "suites": ["./suite.yaml"], "arms": arms} | fields))
    return path


@dataclass
class Ran:
    home: Home
    run_id: str
    is_resumed: bool
    stopped: dict

    def lines(self, type_=None):
        return list(read_run(self.home.raw / self.run_id, type_ and [type_]))

    def values(self, type_, field):
        return [getattr(line, field) for line in self.lines(type_)]

    @property
    def result(self):
        (result,) = self.lines("result")
        return result


def run(path, home=None, name=None, **options):
    home, benchmark = home or Home(Path(path).parent / "home"), load_benchmark(path)
    plan = plan_run(home, benchmark, name)
    return Ran(home, plan.run_id, plan.is_resumed, run_episodes(home, benchmark, plan.run_id, **options))


def run_replies(folder, *replies, **fields):
    """Each episode gets these replies in turn. Returns the run, and the requests that the provider received."""
    with ScriptedProvider(in_turn(*replies)) as provider:
        return run(write_benchmark(folder, provider, **fields)), provider.requests


def in_turn(*replies):
    """A script that gives each episode these replies in order, and then the last one again."""
    return lambda request: replies[min(call_number(request), len(replies)) - 1]


def in_order(*replies):
    """A script that gives these replies in order across all episodes, and then the last one again."""
    remaining = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda request: next(remaining)


def call_number(request):
    return int(request.call_id.rpartition("-")[2])


def episode_id(request):
    return request.call_id.partition("-")[0]


def task_number(request):
    """Of a task made by `lookups`."""
    return int(re.search(r"\(t(\d+)\)", json.dumps(request.messages))[1])


def logged_prompts(ran):
    """Of a run with one episode. litellm leaves null fields out of what it sends."""
    prompts = rebuild_prompts(ran.lines()).values()
    return [[{key: value for key, value in m.items() if value is not None} for m in prompt] for prompt in prompts]
