"""Our own waits, apart from the arm's time. No bound here depends on how busy the machine is."""

import asyncio
import time

import pytest

from exectax.agent import loop_lag
from exectax.agent.clock import EpisodeClock
from exectax.agent.loop_lag import LoopLag
from exectax.llm import translation
from tests.support.bench import LOOK, RIGHT, lookups, run, run_replies
from tests.support.own_agent import write_agent
from tests.support.provider import ScriptedProvider, fail, say


def times_of(monkeypatch, duration_s, **spans):
    now = [0.0]
    with monkeypatch.context() as patch:
        patch.setattr("exectax.agent.clock.time", type("Time", (), {"monotonic": lambda: now[0]}))
        clock = EpisodeClock()
        now[0] = duration_s
        for activity, each in spans.items():
            for span in each:
                clock.add(activity, *span)
        return clock.times() | {"used_s": clock.used_s()}


def test_waits_at_the_same_time_count_once_and_only_from_the_start(monkeypatch):
    times = times_of(monkeypatch, 10, queue=[(-5, 2), (0, 4), (1, 3)], lag=[(3, 5)], back_off=[(4, 7)], fault=[(8, 9)])

    assert (times["duration_ms"], times["waited_ms"], times["backoff_ms"], times["used_s"]) == (10_000, 5000, 2000, 2)


def test_a_wait_is_contended_only_if_we_were_behind_or_other_work_went_on(monkeypatch):
    times = times_of(monkeypatch, 20, queue=[(0, 10)], work=[(2, 3), (10, 15)], lag=[(14, 16)])

    assert (times["waited_ms"], times["contended_ms"]) == (12_000, 3000)


def test_the_cpu_wait_share_follows_the_kernels_counts_and_is_unknown_without_them(tmp_path, monkeypatch):
    monkeypatch.setattr(loop_lag, "_SCHEDSTAT", counts := tmp_path / "schedstat")
    assert EpisodeClock().times()["cpu_wait_share"] is None
    counts.write_text("1000000 1000000 1\n")
    clock = EpisodeClock()
    counts.write_text("2000000 4800000 9\n")

    assert clock.times()["cpu_wait_share"] == 0.75
    counts.write_text("2000000 1400000 9\n")  # no more than an idle core takes to wake up
    assert clock.times()["cpu_wait_share"] == 0


async def test_a_stall_of_the_loop_is_our_wait_if_it_holds_the_work_up():
    with LoopLag() as lag:
        clock = EpisodeClock(lag)
        asyncio.get_running_loop().call_soon(time.sleep, 0.5)
        with clock.during("work"):
            await asyncio.sleep(0.05)

    assert clock.times()["contended_ms"] > 450


async def test_a_stall_of_the_loop_that_ends_long_before_the_work_does_is_not_our_wait():
    with LoopLag() as lag:
        clock = EpisodeClock(lag)
        asyncio.get_running_loop().call_soon(time.sleep, 0.5)
        with clock.during("work"):
            for _ in range(5):
                await asyncio.sleep(0.03)

    assert clock.used_s() >= 0.5


@pytest.mark.slow
def test_the_throttles_waits_leave_an_episodes_time_and_its_limit(tmp_path):
    arms, suite = [{"requests_per_minute": 15}], {"time_limit_s": 3}
    ran, _ = run_replies(tmp_path, LOOK, RIGHT, arms=arms, suite=suite)

    result = ran.result
    assert (result.end_reason, result.backoff_ms) == ("finished", 0)
    assert result.duration_ms > 3900
    assert result.waited_ms >= ran.values("request", "waited_ms")[1] > 1000


def test_the_queue_for_writing_requests_is_our_wait_and_is_contended(tmp_path, monkeypatch):
    def slow_write(*arguments, write=translation.write_request, **options):
        time.sleep(0.2)
        return write(*arguments, **options)

    monkeypatch.setattr(translation, "write_request", slow_write)
    ran, _ = run_replies(tmp_path, RIGHT, tasks=lookups(4))

    assert min(ran.values("result", "contended_ms")) >= 199
    assert max(ran.values("result", "contended_ms")) > 400
    assert all(result.contended_ms <= result.waited_ms <= result.duration_ms for result in ran.lines("result"))


def test_the_wait_that_a_provider_asks_for_is_back_off_and_not_ours(tmp_path):
    ran, _ = run_replies(tmp_path, fail(429, {"Retry-After": "1"}), RIGHT)

    assert ran.result.backoff_ms > 500
    assert ran.result.backoff_ms + ran.result.waited_ms <= ran.result.duration_ms + 0.2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("calls", "delay_s", "arm"), [(5, 0, {"requests_per_minute": 120}), (16, 2, {})], ids=["throttle", "gateway's cap"]
)
def test_a_programs_calls_that_wait_at_once_are_our_wait_only_once(tmp_path, calls, delay_s, arm):
    code = f"""
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor({calls}).map(lambda _: chat(), range({calls})))
        print("open")
    """
    with ScriptedProvider(lambda request: say("Hi.").but(delay=delay_s)) as provider:
        result = run(write_agent(tmp_path, provider, code, arm)).result

    assert 1000 < result.waited_ms < result.duration_ms
