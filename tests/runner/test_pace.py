"""An arm's pace against rate limits.

Refused requests count against the limit at OpenAI, which may also apply it over periods shorter than a minute:
help.openai.com/en/articles/5955604.
"""

import heapq
import itertools
import random
import threading
import time
from dataclasses import dataclass, field

import pytest

from exectax.agent.stop_policy import StopPolicy
from exectax.ending import CutShort
from exectax.llm.replies import Call, Completion, Exchange, Verdict
from exectax.runner.pace import Pace
from exectax.runner.throttle import Throttle
from exectax.specs.arms import Endpoint
from tests.support.bench import LOOK, RIGHT, in_order, lookups, run, write_benchmark
from tests.support.provider import ScriptedProvider, fail

OUTAGE_S = Endpoint(model="any").outage_s


@dataclass
class Limit:
    """At most `requests` in any `window_s`, refused ones included."""

    requests: int
    window_s: float
    arrivals: list = field(default_factory=list)

    def admits(self, now):
        self.arrivals = [*(moment for moment in self.arrivals if moment > now - self.window_s), now]
        return len(self.arrivals) <= self.requests


def simulate(admits, slots, calls):
    """Returns the moment of each answer, on a simulated clock. An answer takes 0.3 s, and a refusal 0.05 s."""
    pace, now, answers, under_way = Pace(), 1000.0, [], []
    while len(answers) < calls:
        wait_s = pace.take_turn(now, 0) if len(under_way) < slots else float("inf")
        if not wait_s:
            is_admitted = admits(now)
            heapq.heappush(under_way, (now + (0.3 if is_admitted else 0.05), now, is_admitted))
        elif not under_way or now + wait_s < under_way[0][0]:
            now += wait_s + 1e-9
        else:
            now, sent, is_admitted = heapq.heappop(under_way)
            if is_admitted:
                pace.speed_up(now, sent)
                answers.append(now - 1000)
            else:
                pace.slow_down(now, sent, 0, 30)
    return answers


@pytest.mark.parametrize(("requests", "window_s", "slots"), [(10, 60, 4), (10, 60, 64), (500, 60, 64), (5, 1, 8)])
def test_an_arm_gets_half_of_a_limit_that_counts_refusals_and_never_looks_down(requests, window_s, slots):
    answers = simulate(Limit(requests, window_s).admits, slots, calls=10 * requests)

    assert len(answers) / answers[-1] > 0.5 * requests / window_s
    assert max(later - earlier for earlier, later in itertools.pairwise(answers)) < OUTAGE_S


def test_a_few_429s_at_random_cost_an_arm_little_of_its_speed():
    dice = random.Random(1)

    assert simulate(lambda now: dice.random() > 0.03, 8, 1000)[-1] < 1.25 * simulate(lambda now: True, 8, 1000)[-1]


@pytest.mark.slow
def test_an_arm_finishes_under_a_limit_that_counts_refusals_with_no_attempt_lost(tmp_path, monkeypatch):
    # Back-off is the slot's own. With none, only a pace that they share can get the slots under the limit.
    monkeypatch.setattr("exectax.agent.connection._BACK_OFF", lambda retry: 0)
    limit, lock = Limit(5, 2), threading.Lock()

    def script(request):
        with lock:
            return (RIGHT if len(request.messages) > 2 else LOOK) if limit.admits(time.monotonic()) else fail(429)

    with ScriptedProvider(script) as provider:
        ran = run(write_benchmark(tmp_path, provider, [{"concurrency": 6}], lookups(6)))

    assert (ran.values("result", "is_success"), ran.stopped) == ([True] * 6, {})
    assert ran.values("reply", "outcome").count("rate_limited") < 40


@pytest.mark.slow
def test_a_wait_for_our_own_throttle_is_no_outage(tmp_path, monkeypatch):
    monkeypatch.setattr("exectax.agent.stop_policy.LAST_CHANCE_S", 2)
    monkeypatch.setattr("exectax.agent.connection._BACK_OFF", lambda retry: 0)
    arm = {"requests_per_minute": 12, "outage_s": 2, "timeout_s": 2}
    with ScriptedProvider(in_order(fail(500), RIGHT)) as provider:
        ran = run(write_benchmark(tmp_path, provider, [arm]))

    assert (ran.result.is_success, ran.stopped) == (True, {})


def worker(folder, **settings):
    """One process's throttle and stop policy. All that processes share is the file."""
    endpoint = Endpoint(model="any", **settings)
    stop_policy = StopPolicy(endpoint)
    return Throttle(folder / "pace", endpoint, stop_policy), stop_policy


def called(outcome, retry_after_s=None):
    return Call(1, Exchange(retry_after_s=retry_after_s), Completion(), Verdict(outcome))


async def test_a_retry_after_that_one_process_gets_holds_the_others_back(tmp_path):
    (first, _), (second, _) = worker(tmp_path), worker(tmp_path)
    started = time.time()

    first.adjust(called("rate_limited", 0.3), 0)
    await second.wait_for_turn()

    assert time.time() - started >= 0.3


def test_a_process_that_gets_only_429s_sees_no_outage_while_another_is_answered(tmp_path):
    (unlucky, stop_policy), (lucky, _) = worker(tmp_path, outage_s=0.01), worker(tmp_path)

    def refuse():
        time.sleep(0.02)
        unlucky.adjust(refusal := called("rate_limited"), 0)
        stop_policy.after_call(refusal, time.monotonic(), {"episode_id": "e", "episode_attempt": 1})

    refuse()
    lucky.adjust(called("ok"), 0)
    refuse()
    with pytest.raises(CutShort, match="answered nothing"):
        refuse()


async def test_a_pace_file_that_a_kill_tore_starts_afresh(tmp_path):
    (tmp_path / "pace").write_text('{"gap_s": 3')
    throttle, _ = worker(tmp_path, requests_per_minute=600)
    started = time.time()

    await throttle.wait_for_turn()
    await throttle.wait_for_turn()

    assert time.time() - started >= 0.09
