from tests.support.bench import in_turn, logged_prompts, run, write_benchmark
from tests.support.provider import ScriptedProvider, call

CLOSE_BOTH = [{"id": "both", "goal": "Close both.", "expect": {"state": {"orders": {"1": "closed", "2": "closed"}}}}]


def subtask(worker, order):
    report = call("finish", answer=f"closed {order}")
    return call("delegate", worker=worker, subtask=f"Close {order}."), call("close", order=order), report


def test_workers_share_one_environment_and_remember_only_their_own_subtasks(tmp_path):
    script = in_turn(*subtask(1, "1"), *subtask(2, "2"), *subtask(1, "1"), call("finish", answer="done"))
    with ScriptedProvider(script) as provider:
        ran = run(write_benchmark(tmp_path, provider, arms=[{"team": 3}], tasks=CLOSE_BOTH, suite={"max_steps": 4}))

    agents = [agent for worker in "121" for agent in ("coordinator", f"worker-{worker}", f"worker-{worker}")]
    assert ran.values("request", "agent") == ran.values("step", "agent")[1:] == [*agents, "coordinator"]
    assert ran.result.is_success
    assert provider.requests[3].messages[-1]["content"] == "worker-1 reports done: closed 1"
    assert b"Close 1." not in provider.requests[4].body
    assert b"closed 1" in provider.requests[7].body
    assert logged_prompts(ran) == [request.messages for request in provider.requests]


def test_a_team_that_only_talks_meets_the_step_limit(tmp_path):
    def script(request):
        is_coordinator = b"You coordinate" in request.body
        return call("delegate", worker=1, subtask="Go.") if is_coordinator else call("finish", answer="done")

    with ScriptedProvider(script) as provider:
        ran = run(write_benchmark(tmp_path, provider, arms=[{"team": 2}]))

    assert ran.result.end_reason == "step_limit"
