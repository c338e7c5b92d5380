"""Tools and checks that break, or quote their keys."""

import pytest

from exectax.runner.arm import VOIDS_BEFORE_STOP
from tests.support.bench import in_turn, lookups, run, task_number, write_benchmark
from tests.support.provider import ScriptedProvider, call

RIGHT = call("finish", answer="open")
CODE = """
import os


class Mute(Exception):
    def __str__(self):
        return self.missing


class Till:
    def __init__(self):
        self.state = {"total": 1.5}

    def set_total(self, total: int) -> str:
        self.state["total"] = total
        return "done"

    def mute(self) -> str:
        raise Mute

    def settings(self) -> dict:
        return {"key": os.environ["SHOP_TOKEN"]}


def needs_shop(evidence):
    if os.environ["SHOP_STATUS"] == "down":
        raise OSError(f"no answer from https://example.com/?key={os.environ['SHOP_TOKEN']}")
    return True
"""


def write(tmp_path, provider, tasks):
    (tmp_path / "till.py").write_text(CODE)
    return write_benchmark(tmp_path, provider, [{"concurrency": 1}], tasks, {"tools": "./till.py:Till"})


@pytest.mark.parametrize("key", ["shop-0123456789-secret", 'sh"op\\0123456789-secret'])
def test_a_broken_check_stops_the_arm_with_its_cause_and_without_its_key(tmp_path, monkeypatch, key):
    monkeypatch.setenv("SHOP_TOKEN", key)
    monkeypatch.setenv("SHOP_STATUS", "down")
    tasks = [task | {"expect": {"function": "./till.py:needs_shop"}} for task in lookups(12)]
    with ScriptedProvider(in_turn(call("settings"), RIGHT)) as provider:
        broken = run(path := write(tmp_path, provider, tasks))
        assert len(provider.ledger) == 2 * VOIDS_BEFORE_STOP
        monkeypatch.setenv("SHOP_STATUS", "up")
        mended = run(path)

    assert broken.stopped["a"].endswith("no answer from https://example.com/?key=[hidden]")
    assert (mended.is_resumed, mended.values("result", "status").count("scored")) == (True, 12)
    assert not [path for path in mended.home.raw.rglob("*.jsonl") if b"0123456789-secret" in path.read_bytes()]


def test_an_unforeseen_error_voids_only_its_episode_and_says_where_it_was_raised(tmp_path):
    with ScriptedProvider(lambda request: RIGHT if task_number(request) else call("mute")) as provider:
        ran = run(write(tmp_path, provider, lookups(2)))

    assert ran.values("result", "status") == ["void", "scored", "void", "void"]
    assert "till.py:7" in ran.lines("result")[0].detail


def test_a_number_that_no_float_can_hold_is_just_wrong(tmp_path):
    tasks = [{"id": "t", "goal": "Set the total.", "expect": {"state": {"total": 2.5}}}]
    with ScriptedProvider(in_turn(call("set_total", total=10**400), RIGHT)) as provider:
        assert run(write(tmp_path, provider, tasks)).result.is_success is False
