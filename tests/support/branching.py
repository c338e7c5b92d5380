"""Scripted agents with a known point of no return, on the order desk of `bench.py`."""

from exectax.runner.branching.parent import read_parent
from exectax.runner.branching.running import Brancher, Request
from exectax.specs.loading import load_benchmark
from tests.support.bench import LOOK
from tests.support.provider import call

PRICE = {"input": 1000, "output": 2000}
CLOSE_ONE = {
    "id": "close",
    "goal": "Close order 1.",
    "expect": {"state": {"orders.1": "closed"}},
    "may_change": ["orders.1"],
}
DONE = call("finish", answer="done")


def careless(fatal_step):
    """Looks the order up again and again, but at one step closes the wrong one, which nothing can reopen."""
    replies = [call("close", order="2") if step == fatal_step else LOOK for step in range(1, 7)]
    return lambda request: [*replies, DONE][turns(request)]


def capable(request):
    """Closes the right order, wherever it takes over, and finishes."""
    return DONE if request.call_id.endswith("-2") else call("close", order="1")


def by_model(**scripts):
    return lambda request: scripts[request.model](request)


def turns(request):
    return sum(message["role"] == "assistant" for message in request.messages)


def branch(path, home, parent_id, arm, step=None, **options):
    return Brancher(home, load_benchmark(path), read_parent(home, parent_id), Request(arm, step, **options)).run()


def parent_id(ran):
    return next(line.episode_id for line in ran.lines("episode") if line.arm == "a")
