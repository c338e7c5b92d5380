import asyncio
import itertools
import threading
import time

import pytest

from exectax.agent import connection, stop_policy
from exectax.llm.client import Client
from exectax.runner import arm, pace
from exectax.runner.running import run_episodes
from exectax.specs.loading import load_benchmark
from tests.support.bench import (
    LOOK,
    RIGHT,
    call_number,
    episode_id,
    in_order,
    in_turn,
    lookups,
    run,
    task_number,
    write_benchmark,
)
from tests.support.provider import ScriptedProvider, call, drop, fail, hang


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(connection, "_BACK_OFF", lambda retry: 0.02)
    monkeypatch.setattr(pace, "FIRST_PAUSE_S", 0.001)


def test_faults_are_retried_without_using_up_the_models_attempts(tmp_path):
    with ScriptedProvider(in_turn(fail(429, {"Retry-After": "1"}), fail(500), drop(), hang(5), RIGHT)) as provider:
        ran = run(write_benchmark(tmp_path, provider, arms=[{"max_attempts": 1, "timeout_s": 1.5}]))

    assert ran.values("reply", "outcome") == ["rate_limited", "server_error", "connection_error", "timeout", "ok"]
    assert ran.values("request", "attempt") == [1] * len(provider.received)
    assert ran.values("request", "waited_ms")[1] >= 1000 > ran.values("reply", "latency_ms")[1]
    assert ran.result.is_success


@pytest.mark.parametrize("fault", [hang(60), fail(504).but(delay=0.5)], ids=["timeout", "slow error"])
def test_one_fault_that_takes_longer_than_an_outage_is_retried(tmp_path, fault):
    with ScriptedProvider(in_order(fault, RIGHT)) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"concurrency": 1, "timeout_s": 2, "outage_s": 0.3}]))

    assert (ran.result.is_success, ran.stopped, len(provider.received)) == (True, {}, 2)


@pytest.mark.parametrize("status", [401, 404])
def test_a_bad_key_or_model_stops_its_arm_at_once(tmp_path, status):
    refusal = fail(status, body={"error": {"message": "The model does not exist or the key is wrong."}})
    with ScriptedProvider(lambda request: refusal if request.model == "bad" else RIGHT) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"name": "bad", "concurrency": 1}, {}], lookups(5)))

    assert list(ran.stopped) == ["bad"]
    assert "the key is wrong" in ran.stopped["bad"]
    assert sorted(entry.model for entry in provider.received) == ["a"] * 5 + ["bad"]


@pytest.mark.slow
def test_repeated_outages_stop_the_arm_and_a_resume_finishes_its_episodes(tmp_path):
    script = in_order(RIGHT, RIGHT, hang(60), fail(503))
    with ScriptedProvider(script) as provider:
        path = write_benchmark(tmp_path, provider, [{"outage_s": 0.5, "concurrency": 2}], lookups(5))
        started = time.monotonic()
        for _ in range(4):
            assert "answered nothing" in run(path).stopped["a"]
        assert time.monotonic() - started < 50, "the hanging call was waited for"
        provider.script, before = lambda request: RIGHT, len(provider.received)
        ran = run(path)

    assert (ran.is_resumed, ran.stopped, len(provider.received) - before) == (True, {}, 3)
    assert ran.values("result", "status").count("scored") == 5


def test_an_outage_leaves_no_row_for_a_request_that_was_never_sent(tmp_path, monkeypatch):
    async def slow_send(*arguments, send=Client.send):
        await asyncio.sleep(next(delays_s))
        return await send(*arguments)

    delays_s = itertools.chain([1], itertools.repeat(0))
    monkeypatch.setattr(Client, "send", slow_send)
    monkeypatch.setattr(arm, "_GRACE_S", 30)
    with ScriptedProvider(lambda request: fail(503)) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"outage_s": 0.001}], lookups(2)))

    assert len(ran.lines("request")) == len(ran.lines("reply")) == len(provider.received) == 3


def test_an_episode_that_the_provider_alone_cannot_serve_is_void(tmp_path):
    def script(request):
        return fail(500) if task_number(request) == 0 else RIGHT.but(delay=0.02)

    with ScriptedProvider(script) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"concurrency": 2, "outage_s": 30}], lookups(30)))

    lost = [(each.status, each.end_reason, each.is_success) for each in ran.lines("result") if each.status != "scored"]
    assert (lost, ran.stopped) == ([("void", "provider_failed", None)] * 3, {})
    assert ran.values("result", "status").count("scored") == 29


@pytest.mark.slow
@pytest.mark.parametrize("fault", [fail(500), hang(60)], ids=["error", "timeout"])
def test_an_episode_that_always_meets_an_outage_after_an_answer_is_void_in_the_end(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(connection, "SENDS_PER_CALL", 1000)
    with ScriptedProvider(in_turn(LOOK, fault)) as provider:
        path = write_benchmark(tmp_path, provider, [{"outage_s": 0.1, "timeout_s": 2}])
        ran = [run(path) for _ in range(5)][-1]

    assert (ran.values("result", "status"), ran.stopped) == (["stopped", "void", "void", "void"], {})


@pytest.mark.slow
@pytest.mark.parametrize("status", [429, 503])
def test_a_brief_fault_costs_no_attempt_though_another_call_was_answered_as_it_began(tmp_path, status):
    has_begun, is_answered = threading.Event(), threading.Event()

    def script(request):
        if task_number(request) == 1:
            has_begun.wait(20)
            is_answered.set()
            return RIGHT
        has_begun.set()
        is_answered.wait(20)
        return RIGHT if call_number(request) > 9 else fail(status).but(delay=0.5 * (call_number(request) == 1))

    with ScriptedProvider(script) as provider:
        ran = run(write_benchmark(tmp_path, provider, tasks=lookups(2)))

    assert ran.values("result", "status") == ["scored", "scored"]


def test_a_rate_limit_is_waited_out_while_others_are_answered(tmp_path):
    def script(request):
        return fail(429) if task_number(request) == 0 and call_number(request) < 9 else RIGHT

    with ScriptedProvider(script) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"concurrency": 2}], lookups(20)))

    assert ran.values("result", "status") == ["scored"] * 20


def test_an_arm_that_was_stopped_in_one_suite_is_not_tried_in_the_next(tmp_path):
    with ScriptedProvider(lambda request: fail(503)) as provider:
        path = write_benchmark(tmp_path, provider, [{"outage_s": 0.1}], suites=["./suite.yaml", "./other.yaml"])
        (tmp_path / "other.yaml").write_text((tmp_path / "suite.yaml").read_text().replace("name: desk", "name: other"))
        ran = run(path, suite="desk")
        before = len(provider.received)
        stopped = run_episodes(ran.home, load_benchmark(path), ran.run_id, suite="other")

    assert (stopped, len(provider.received)) == (ran.stopped, before)


def test_a_rejected_request_is_void_after_three_attempts_and_many_stop_the_arm(tmp_path):
    with ScriptedProvider(lambda request: fail(400) if task_number(request) == 1 else RIGHT) as provider:
        some = run(write_benchmark(tmp_path / "some", provider, [{"concurrency": 1}], lookups(2)))
        provider.script = lambda request: fail(400)
        every = run(write_benchmark(tmp_path / "all", provider, [{"concurrency": 1}], lookups(20)))

    assert (some.values("result", "status"), some.stopped) == (["scored", "void", "void", "void"], {})
    assert len(every.lines("request")) == 3
    assert "scripted 400" in every.stopped["a"]


@pytest.mark.slow
def test_a_long_retry_after_does_not_keep_a_dead_arm_alive(tmp_path, monkeypatch):
    monkeypatch.setattr(stop_policy, "LAST_CHANCE_S", 0)
    with ScriptedProvider(lambda request: fail(503, {"Retry-After": "60"})) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"outage_s": 2, "timeout_s": 2}]))

    assert "answered nothing" in ran.stopped["a"]
    assert len(provider.received) == 1


def test_an_arms_concurrency_is_reached_and_never_exceeded(tmp_path):
    running, peak = set(), []

    def script(request):
        running.add(episode_id(request))
        time.sleep(0.4)
        peak.append(len(running))
        running.remove(episode_id(request))
        return RIGHT

    with ScriptedProvider(script) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"concurrency": 3}], lookups(6), concurrency_sweep=[2, 5]))

    assert [max(peak[start : start + 6]) for start in (0, 6, 12)] == [3, 2, 5]
    planned = {(line.condition, line.concurrency, line.trial) for line in ran.lines("episode")}
    assert planned == {("clean", None, 1), ("load", 2, 1), ("load", 5, 2)}


def test_requests_per_minute_spaces_the_requests(tmp_path):
    with ScriptedProvider(lambda request: RIGHT) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"requests_per_minute": 300, "concurrency": 8}], lookups(6)))

    times = ran.values("request", "logged_at")
    assert (max(times) - min(times)).total_seconds() > 0.8


def test_a_key_that_a_provider_or_a_tool_echoes_never_reaches_the_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", key := "sk-very-secret-123")
    script = in_turn(call("status", order=key), fail(401, body={"error": {"message": f"bad key {key}"}}))
    with ScriptedProvider(script) as provider:
        goal = [{"id": "t", "goal": "Go.", "expect": {"answer": "x"}}]
        ran = run(write_benchmark(tmp_path, provider, [{"api_key_env": "MY_KEY"}], goal))

    assert provider.requests[0].headers["Authorization"] == f"Bearer {key}"
    assert key not in ran.stopped["a"]
    assert not [path for path in ran.home.root.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]
