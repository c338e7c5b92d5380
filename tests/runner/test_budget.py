import json
from urllib.parse import urlsplit

import pytest

from exectax.errors import InputError
from exectax.home import Home
from exectax.llm import price_table
from exectax.rawlog import read_run
from exectax.runner.estimating import estimate
from exectax.runner.planning import plan_run
from exectax.runner.preflight import preflight
from exectax.runner.run_state import RunState
from exectax.specs.loading import load_benchmark
from tests.support.bench import in_turn, lookups, run, write_benchmark
from tests.support.provider import ScriptedProvider, call, raw, say

FINISH = {"answer": "open", "success": True, "confidence": 1}
A_DOLLAR = (500_000, 250_000)
PRICED = {"price": {"input": 1, "output": 2}, "concurrency": 2}
WASTE_THEN_FINISH = in_turn(say("Hm.").but(usage=A_DOLLAR), call("finish", answer="open").but(usage=A_DOLLAR))


def test_a_budget_holds_across_arms_and_resumes_and_counts_waste(tmp_path):
    arms = [PRICED | {"name": name} for name in "ab"]
    with ScriptedProvider(WASTE_THEN_FINISH) as provider:
        first = run(write_benchmark(tmp_path, provider, arms, lookups(10), budget_usd=9))
        spent = len(provider.received)
        again = run(write_benchmark(tmp_path, provider, arms, lookups(10), budget_usd=9))
        assert len(provider.received) == spent
        raised = run(write_benchmark(tmp_path, provider, arms, lookups(10), budget_usd=100))

    assert 9 <= spent <= 9 + 3
    assert first.stopped.keys() == again.stopped.keys() == {"a", "b"}
    assert all(reason.startswith("the budget of") for reason in again.stopped.values())
    assert (raised.run_id, raised.stopped) == (first.run_id, {})
    assert raised.values("result", "status").count("scored") == 20


def test_a_budgeted_arm_that_reports_no_usage_is_stopped(tmp_path):
    with ScriptedProvider(lambda request: call("finish", answer="open").but(usage=None)) as provider:
        budgeted = run(
            write_benchmark(tmp_path / "on", provider, [PRICED | {"concurrency": 1}], lookups(5), budget_usd=1)
        )
        free = run(write_benchmark(tmp_path / "off", provider, [PRICED], lookups(5)))

    assert "without usage" in budgeted.stopped["a"]
    assert (len(budgeted.lines("request")), free.stopped) == (1, {})


def finish_with(usage=None, **fields):
    """A Chat Completions reply that solves a look-up, with more fields in its body or its usage."""
    finish = {"id": "1", "type": "function", "function": {"name": "finish", "arguments": json.dumps(FINISH)}}
    choice = {"message": {"role": "assistant", "tool_calls": [finish]}, "finish_reason": "tool_calls"}
    tokens = {"prompt_tokens": 10, "completion_tokens": 5}
    return lambda request: raw({"choices": [choice], "usage": tokens | (usage or {})} | fields)


def test_a_budget_holds_on_the_stated_costs_of_an_unlisted_model(tmp_path):
    """OpenRouter states each cost in `usage.cost`: openrouter.ai/docs/use-cases/usage-accounting."""
    arm = {"model": "openrouter/someone/unlisted", "concurrency": 1}
    with ScriptedProvider(finish_with({"cost": 0.4})) as provider:
        path = write_benchmark(tmp_path, provider, [arm], lookups(9), budget_usd=1)
        preflight(load_benchmark(path), Home(tmp_path / "home"))
        ran = run(path)

    assert ran.stopped["a"].startswith("the budget of $1 is spent")
    assert ran.values("reply", "outcome") == ["ok"] * 3
    assert ran.values("arm", "api_host") == [urlsplit(provider.url).netloc]


def test_a_budgeted_arm_is_stopped_by_an_answer_in_a_tier_with_no_price(tmp_path):
    arm = {"model": "groq/openai/gpt-oss-120b", "concurrency": 1}
    with ScriptedProvider(finish_with(service_tier="performance")) as provider:
        ran = run(write_benchmark(tmp_path, provider, [arm], lookups(9), budget_usd=1))

    assert "without usage or a price" in ran.stopped["a"]
    assert len(provider.received) == 1


def test_a_price_that_changes_at_a_resume_holds_for_the_earlier_calls_too(tmp_path):
    with ScriptedProvider(WASTE_THEN_FINISH) as provider:
        first = run(write_benchmark(tmp_path, provider, [PRICED]), name="r")
        watching = RunState(first.home.raw / "r")
        assert watching.spend_usd == 2
        run(write_benchmark(tmp_path, provider, [{"price": {"input": 3, "output": 6}}]), name="r")

    watching.refresh()
    assert watching.spend_usd == RunState(first.home.raw / "r").spend_usd == 6


def test_a_resume_keeps_the_listed_prices_that_the_run_began_with(tmp_path, monkeypatch):
    with ScriptedProvider(WASTE_THEN_FINISH) as provider:
        benchmark = load_benchmark(write_benchmark(tmp_path, provider, [{"model": "groq/openai/gpt-oss-120b"}]))
    home, entry = Home(tmp_path / "home"), price_table._table()["groq/openai/gpt-oss-120b"]
    listed = entry["input_cost_per_token"] * 1e6
    plan_run(home, benchmark, "old")
    monkeypatch.setitem(entry, "input_cost_per_token", 9e-6)
    for name in ("old", "new"):
        plan_run(home, benchmark, name)

    assert [arm.input_price for arm in read_run(home.raw / "old", ["arm"])] == pytest.approx([listed, listed])
    assert [arm.input_price for arm in read_run(home.raw / "new", ["arm"])] == [9]


def test_preflight_names_every_problem_before_any_call(tmp_path, monkeypatch):
    monkeypatch.delenv("MY_KEY", raising=False)
    with ScriptedProvider(WASTE_THEN_FINISH) as provider:
        path = write_benchmark(
            tmp_path,
            provider,
            [{"api_key_env": "MY_KEY"}],
            budget_usd=1,
            conditions=["cluttered"],
            publish_to="NO_SUCH_URL",
        )

    with pytest.raises(InputError, match=r"(?s)MY_KEY.*no known price.*NO_SUCH_URL.*cluttered applies to none"):
        preflight(load_benchmark(path), Home(tmp_path / "home"))


def test_the_estimate_counts_the_planned_episodes(tmp_path):
    with ScriptedProvider(WASTE_THEN_FINISH) as provider:
        arms, conditions = [PRICED, {"name": "unpriced"}], ["clean", "garbled"]
        path = write_benchmark(tmp_path, provider, arms, lookups(3), trials=2, conditions=conditions)
        ran = run(path)

    priced, unpriced = estimate(load_benchmark(path))
    assert priced.episodes + unpriced.episodes == len(ran.lines("episode")) == 24
    assert (priced.calls, priced.most_calls, priced.spend_usd) == (60, 288, pytest.approx(60 * 0.0029))
    assert unpriced.spend_usd is None


@pytest.mark.parametrize("arm", [{"team": 2}, {"restate_goal": True}])
def test_no_harness_makes_more_calls_than_the_estimates_maximum(tmp_path, arm):
    def script(request):
        offered = {tool["function"]["name"] for tool in request.json["tools"]}
        if "delegate" in offered:
            return call("delegate", worker=1, subtask="Look.")
        if "restate" in offered:
            return call("restate", remaining="All.")
        has_looked = "team" in arm and "says the desk" in request.messages[-1]["content"]
        return call("finish", answer="open") if has_looked else call("status", order="1")

    with ScriptedProvider(script) as provider:
        run(path := write_benchmark(tmp_path, provider, [arm | {"max_attempts": 1}]))

    assert 8 < len(provider.received) <= estimate(load_benchmark(path))[0].most_calls
