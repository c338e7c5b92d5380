"""A team whose workers have a model of their own."""

import pytest

from exectax.errors import InputError
from exectax.home import Home
from exectax.runner.estimating import estimate
from exectax.runner.preflight import preflight
from exectax.runner.run_state import RunState
from exectax.specs.arms import Arm
from exectax.specs.identity import arm_identity
from exectax.specs.loading import load_benchmark
from tests.support.bench import write_benchmark
from tests.support.cli import exectax
from tests.support.provider import ScriptedProvider, call, fail, say
from tests.support.teams import AT_ONCE, DONE, delegate, divergences, get, run_team

KEY = "sk-workers-0123456789abcdefghij"
SMALL = {"model": "openai/small", "price": {"input": 1, "output": 2}}
ARM = AT_ONCE | {"price": {"input": 10, "output": 20}, "worker_model": SMALL}


def billed(*replies):
    return [reply.but(usage=(1000, 100)) for reply in replies]


def test_workers_calls_go_to_their_own_endpoint_with_their_own_key_and_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("CREW", KEY)
    arm = ARM | {"temperature": 1, "worker_model": SMALL | {"api_key_env": "CREW", "max_tokens": 50}}
    play = {0: billed(delegate(1), call("finish", answer=KEY)), 1: billed(get("left"), DONE)}

    ran, requests = run_team(tmp_path, {"t": play}, arm)

    coordinator, worker = requests[:2]
    assert [(each.model, "/workers/" in each.path) for each in requests] == [
        *[("a", False), ("small", True), ("small", True), ("a", False)]
    ]
    assert KEY in worker.headers["Authorization"] and KEY not in str(coordinator.headers)
    assert "temperature" not in worker.json and 50 in worker.json.values() and 50 not in coordinator.json.values()
    assert not any(KEY in path.read_text() for path in ran.home.raw.rglob("*.jsonl"))
    assert RunState(ran.home.raw / ran.run_id).spend_usd == pytest.approx(2 * 0.012 + 2 * 0.0012)


def test_workers_that_take_turns_can_have_their_own_model_too(tmp_path):
    arm = {"team": 2, "worker_model": SMALL | {"max_tokens": 100}}
    play = {0: [call("delegate", worker=1, subtask="Do part 1."), DONE], 1: billed(say("I will"), DONE)}

    ran, _ = run_team(tmp_path, {"t": play}, arm)

    assert ran.values("reply", "outcome")[1] == "truncated" and divergences(ran) == [None]


def test_the_budget_stops_at_the_workers_price(tmp_path):
    play = {0: billed(delegate(1)), 1: billed(get("left"))}

    ran, requests = run_team(tmp_path, {"t": play}, ARM, budget_usd=0.012 + 2.5 * 0.0012)

    assert ran.result.end_reason == "budget_spent" and len(requests) == 1 + 3


@pytest.mark.parametrize("fault", [fail(401), fail(503)])
def test_a_refused_key_or_an_outage_of_the_workers_stops_the_arm_and_scores_nothing(tmp_path, fault):
    arm = ARM | {"concurrency": 1, "worker_model": SMALL | {"outage_s": 0.2}}
    play = {0: [delegate(1, 2)], 1: [fault], 2: [fault]}

    ran, requests = run_team(tmp_path, {"t0": play, "t1": play}, arm)

    assert "for its workers" in ran.stopped["a"] and ran.values("result", "status") == ["stopped"]
    assert len(ran.lines("reply")) == len(requests)


def test_the_workers_key_and_price_are_checked_before_the_run(tmp_path):
    arm = ARM | {"worker_model": {"model": "openai/unlisted", "api_key_env": "NOT_SET_ANYWHERE"}}
    with ScriptedProvider(None) as provider:
        benchmark = load_benchmark(write_benchmark(tmp_path, provider, [arm], budget_usd=1))

    with pytest.raises(InputError, match=r"(?s)worker_model of arm a needs a key.*worker_model of arm a has no known"):
        preflight(benchmark, Home(tmp_path / "home"))
    assert estimate(benchmark)[0].spend_usd is None


@pytest.mark.slow
def test_a_live_check_calls_both_models(tmp_path):
    with ScriptedProvider(lambda request: fail(401) if request.model == "small" else DONE) as provider:
        path = write_benchmark(tmp_path, provider, [ARM | {"worker_model": SMALL | {"api_base": provider.url}}])
        checked = exectax("check", path, "--live", "--home", tmp_path / "home")

    assert checked.returncode == 1 and "a's workers" in checked.stdout + checked.stderr
    assert {request.model for request in provider.requests} == {"a", "small"}


def test_the_workers_model_is_part_of_the_identity_but_its_price_and_pace_are_not():
    def identity(**changes):
        return arm_identity(Arm(name="a", model="openai/a", team=3, worker_model=SMALL | changes))

    assert identity() == identity(price=None, requests_per_minute=5, api_key_env="OTHER") != identity(temperature=1)


@pytest.mark.parametrize("option", [{"worker_model": SMALL}, {"parallel_workers": True}, {"objections": True}])
def test_an_option_of_a_team_is_refused_without_one(option):
    with pytest.raises(ValueError, match="would do nothing without team"):
        Arm(name="a", model="openai/a", **option)
