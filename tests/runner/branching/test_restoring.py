"""A branch starts where its parent stood: history, limits, faults, guards and customer."""

import json
import re

import pytest

from exectax.errors import InputError
from exectax.rawlog import log_files, read_run
from exectax.runner.branching.parent import branch_steps, read_parent
from exectax.transcripts.reader import read_transcript
from tests.support.bench import LOOK, in_order, in_turn
from tests.support.branching import CLOSE_ONE, DONE, careless, turns
from tests.support.provider import ScriptedProvider, call, calls, say


def test_the_new_arm_gets_the_history_in_its_own_format_and_only_its_own_calls_are_logged(desk):
    parents = in_turn(say("Hm."), calls(("status", {"order": "1"}), ("status", {"order": "1"})), call("busy"), DONE)
    bench = desk(parents, b={"output": "prompt"})

    (logged,) = bench.branch(4).new

    messages = bench.requests[0].messages
    assert "tools" not in bench.requests[0].json
    assert [json.loads(m["content"])["action"]["name"] for m in messages[2::2]] == ["status", "status", "busy"]
    assert "order 1 is open" in messages[3]["content"] and "try later" in messages[-1]["content"]
    assert [(step.step, step.call) for step in bench.lines(logged, "step")][3:] == [(3, None), (4, 1), (5, 2)]
    assert [request.step for request in bench.lines(logged, "request")] == [4, 5]
    assert read_transcript(bench.home, None, logged.episode.episode_id).final.call(1).prompt == messages
    assert logged.status == "success"
    bench.assert_replays(logged)


def test_a_branch_can_start_within_a_reply_and_repeated_calls_get_ids_of_their_own(desk):
    bench = desk(in_turn(calls(*[("status", {"order": "1"})] * 2, ("close", {"order": "2"})), DONE))

    (logged,) = bench.branch(3).new

    ids = [message["tool_call_id"] for message in bench.requests[0].messages if message["role"] == "tool"]
    assert (logged.status, len(set(ids))) == ("success", 2)


def test_a_branch_from_step_1_sends_what_a_whole_episode_of_that_arm_does(desk):
    example = [{"sees": "Task: Look.", "action": "finish", "arguments": {"answer": "x"}}]
    bench = desk(in_turn(DONE), a={"tool_contracts": True}, suite={"instructions": "Be brief.", "example": example})

    bench.branch(1, arm="a")

    assert bench.requests[0].json == bench.first_requests[0].json


def test_a_branch_has_only_the_steps_that_were_left(desk):
    bench = desk(lambda request: LOOK, lambda request: LOOK)

    (logged,) = bench.branch(7).new

    assert (logged.result.end_reason, len(bench.requests)) == ("step_limit", 2)
    with pytest.raises(InputError, match="steps 1 to 8, not at 9"):
        bench.branch(9)


def test_a_branch_has_only_the_time_that_was_left(desk):
    bench = desk(in_turn(LOOK, LOOK, DONE), suite={"time_limit_s": 900})
    for log in log_files(bench.home.raw / bench.ran.run_id):
        log.write_text(re.sub(r'"latency_ms":[\d.]+', '"latency_ms":500000', log.read_text()))

    assert [bench.branch(step).new[0].result.end_reason for step in (2, 3)] == ["finished", "time_limit"]


def test_an_episode_with_no_usable_reply_branches_at_the_step_that_it_never_gave(desk):
    bench = desk(in_turn(LOOK, say("Hm.")))

    assert branch_steps(read_parent(bench.home, bench.parent_id)) == [1, 2]
    assert bench.branch().tally.last_saved == 2


@pytest.mark.parametrize(("condition", "seed"), [("flaky", 1), ("deceptive", 1), ("drift", 25), ("garbled", 1)])
def test_the_same_actions_meet_the_same_faults_in_a_branch(desk, condition, seed):
    def script(request):
        done = sum(m["role"] == "tool" and "not accepted" not in m["content"] for m in request.messages)
        return [LOOK, call("close", order="1"), LOOK, call("close", order="2"), LOOK, LOOK, DONE][done]

    bench = desk(script, script, conditions=[condition], seed=seed)
    bench.edit(seed=seed + 1)

    for step in (1, 3):
        (logged,) = bench.branch(step).new
        for kind, facts in [("fault", {"kind", "stage", "step"}), ("step", {"action", "observation", "state_hash"})]:
            own, parents = (
                [x.model_dump(include=facts) for x in each]
                for each in (bench.lines(logged, kind), bench.ran.lines(kind))
            )
            assert own == parents != []


def test_the_new_arms_guards_know_the_restored_steps(desk):
    missing = call("status", order="9")
    bench = desk(in_turn(missing, missing, DONE), in_turn(missing, DONE), b={"no_blind_retry": True})

    (logged,) = bench.branch(2).new

    assert bench.lines(logged, "step")[2].guard == "no_blind_retry"


def test_the_steps_of_the_parents_guards_are_restored_but_are_no_place_to_start(desk):
    def parents(request):
        names = [tool["function"]["name"] for tool in request.json["tools"]]
        return (
            call("assess", note="Unsure.", confidence=0.1)
            if names == ["assess"]
            else [LOOK, DONE, DONE][turns(request)]
        )

    bench = desk(parents, a={"verify": True, "escalate_below": 0.5})

    (logged,) = bench.branch(3).new

    assert (bench.lines(logged, "step")[2].guard, logged.status) == ("verify", "success")
    with pytest.raises(InputError, match="steps 1 to 3, not at 4"):
        bench.branch(4)


def test_a_scripted_customer_goes_on_from_where_it_was(desk):
    task = CLOSE_ONE | {"customer": {"then": ["Also look at order 2.", "And close order 1."]}}
    others = in_turn(DONE, call("close", order="1"), DONE)
    bench = desk(lambda request: say("Done."), others, a={"ends_with": "text"}, tasks=[task])

    (logged,) = bench.branch(2).new

    assert [step.observation for step in bench.lines(logged, "step")][1:3] == task["customer"]["then"]
    assert logged.status == "success"


def test_a_played_customer_is_restored_from_the_log_and_then_asked_again(desk):
    task = CLOSE_ONE | {"customer": {"persona": "Terse.", "goal": "Have order 1 closed."}}
    ask = call("ask_user", question="Which order?")
    played = in_order(say("The first."), say("[DONE]"), say("I told you: 1."), say("[DONE]"))
    with ScriptedProvider(played) as customers:
        model = {"model": "openai/customer", "api_base": customers.url}
        bench = desk(in_order(ask, DONE), in_order(ask, call("close", order="1"), DONE), tasks=[task], customer=model)

        (logged,) = bench.branch(2).new

    assert (logged.status, len(customers.requests)) == ("success", 4)
    assert {"role": "assistant", "content": "The first."} in customers.requests[2].messages
    bench.assert_replays(logged)
    bench.edit(customer=model | {"model": "openai/another"})
    with pytest.raises(InputError, match="its parent's customer, openai/customer"):
        bench.branch(2)


def test_a_step_that_differs_from_the_log_voids_the_branch_before_any_call_or_later_write(desk, command):
    bench = desk(careless(2))
    for log in log_files(bench.home.raw / bench.ran.run_id):
        log.write_text(log.read_text().replace("says the desk", "they say"))

    result = command(*bench.search_arguments)

    (folder,) = bench.home.raw.glob("*/branches/*")
    (ended,) = read_run(folder, ["result"])
    assert (ended.status, ended.is_success, bench.requests) == ("void", None, [])
    assert [step.step for step in read_run(folder, ["step"])] == [0, 1]
    assert (result.exit_code, "Undecided" in result.stdout) == (1, True)
    assert "at step 1, observation differs" in result.stdout


def test_an_episode_whose_replies_only_litellm_could_read_is_restored_from_its_steps(desk):
    bench = desk(careless(3))
    for log in log_files(bench.home.raw / bench.ran.run_id):
        log.write_text(re.sub(r'"reader":"\w+"', '"reader":"litellm"', log.read_text()).replace("choices", "other"))

    assert bench.branch().tally.last_saved == 3
