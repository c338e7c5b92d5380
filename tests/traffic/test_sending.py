import json

import pytest

from exectax.errors import InputError
from exectax.home import Home
from exectax.runner.estimating import estimate
from exectax.runner.preflight import preflight
from exectax.runner.replay import replay_episodes
from tests.support.bench import in_order
from tests.support.cli import exectax
from tests.support.provider import ScriptedProvider, call, calls, fail, say
from tests.support.random_model import write_random_model
from tests.support.traffic import drawn, logged, number_of, replay, request_of, write_replay

LOOK = call("status", order=1)
ROUTES = {"chat": "openai", "responses": "openai", "messages": "anthropic", "generateContent": "gemini"}
PRICED = {"price": {"input": 1, "output": 2}, "concurrency": 1}


@pytest.fixture
def unused_url():
    with ScriptedProvider(lambda request: LOOK) as provider:
        yield provider.url
    assert provider.received == []


def arm_for(provider, route, **fields):
    base = {"anthropic": provider.origin, "gemini": f"{provider.origin}/v1beta"}.get(route, provider.url)
    return {"name": route, "model": f"{route}/new", "api_base": base} | fields


@pytest.mark.parametrize("api", ROUTES)
def test_the_provider_gets_the_logged_body_but_for_the_model(tmp_path, api):
    line = logged(1, api=api, more={"a_setting_of_tomorrow": {"level": [1, "é"]}})
    with ScriptedProvider(lambda request: LOOK) as provider:
        ran = replay(write_replay(tmp_path, None, [line], [arm_for(provider, ROUTES[api])]))

    (received,) = provider.requests
    assert received.json == line["request"] | ({} if api == "generateContent" else {"model": "new"})
    assert received.model == "new"
    assert (ran.result.status, ran.result.is_success, ran.lines("step")) == ("ungraded", None, [])
    assert [(each.action, each.arguments) for each in ran.result.tool_calls] == [("status", '{"order":1}')]


@pytest.mark.parametrize("api", ROUTES)
def test_a_request_is_translated_for_a_provider_of_another_api(tmp_path, api):
    with ScriptedProvider(lambda request: LOOK) as provider:
        arm = arm_for(provider, "anthropic") if api == "chat" else arm_for(provider, "openai", translate=True)
        ran = replay(write_replay(tmp_path, None, [logged(7, api=api)], [arm | {"stream": True}]))

    (received,) = provider.received
    assert received.request.path.endswith("/messages" if api == "chat" else "/chat/completions")
    assert (number_of(received.request), received.is_streamed) == (7, True)
    assert [each.action for each in ran.result.tool_calls] == ["status"]


def test_the_arm_and_not_the_log_decides_whether_to_stream(tmp_path):
    lines = [logged(1), logged(2, more={"stream": True, "stream_options": {"include_usage": False}})]
    with ScriptedProvider(lambda request: LOOK) as provider:
        ran = replay(write_replay(tmp_path, provider.url, lines, [{"name": "whole"}, {"name": "s", "stream": True}]))

    assert sorted((entry.model, entry.is_streamed) for entry in provider.received) == [
        *[("s", True)] * 2,
        *[("whole", False)] * 2,
    ]
    assert not any("stream_options" in request.json for request in provider.requests if request.model == "whole")
    assert None not in ran.values("reply", "input_tokens")


def test_a_local_model_keeps_the_logged_token_limit(tmp_path):
    arm = {"model": f"local/{write_random_model(tmp_path / 'random.gguf')}", "concurrency": 1}
    line = logged(1, more={"tools": None, "max_tokens": 3, "temperature": 0})

    ran = replay(write_replay(tmp_path, None, [line], [arm]))

    assert ran.values("reply", "output_tokens") == [3]


def test_a_malformed_reply_is_not_retried_but_a_providers_fault_is(tmp_path):
    with ScriptedProvider(in_order(fail(503), calls(("status", '{"order": ')), LOOK)) as provider:
        ran = replay(write_replay(tmp_path, provider.url, [logged(1)]))

    assert ran.values("reply", "outcome") == ["server_error", "invalid_json"]
    assert (ran.result.status, ran.result.end_reason) == ("ungraded", "attempts_exhausted")


def test_keys_and_headers_in_the_log_are_neither_sent_nor_stored(tmp_path):
    secret = "hunter2-of-the-log"
    more = {
        "api_key": secret,
        "extra_headers": {"X-Tenant": secret},
        "metadata": {"user_api_key": secret, "headers": {"cookie": secret}, "team": "search"},
        "extra_body": {"top_k": 3, "aws_secret_access_key": secret},
    }
    with ScriptedProvider(lambda request: LOOK) as provider:
        ran = replay(write_replay(tmp_path, provider.url, [logged(1, more=more, headers={"Authorization": secret})]))

    (received,) = provider.requests
    assert received.json == logged(1)["request"] | {"model": "a", "metadata": {"team": "search"}, "top_k": 3}
    assert secret not in str(received.headers)
    assert not any(secret.encode() in path.read_bytes() for path in ran.home.root.rglob("*") if path.is_file())


def test_a_key_in_a_prompt_is_hidden_and_talk_of_keys_is_not(tmp_path):
    key, talk = "sk-proj-" + "A1b2" * 6, "Use Bearer authentication for ssh://git@example.com, with "
    line = logged(
        1, ("status", {"order": 1, "note": key}), more={"messages": [{"role": "user", "content": talk + key}]}
    )
    with ScriptedProvider(lambda request: LOOK) as provider:
        ran = replay(write_replay(tmp_path, provider.url, [line]))

    assert provider.requests[0].messages[0]["content"] == f"{talk}[hidden]"
    assert not any(key.encode() in path.read_bytes() for path in ran.home.raw.rglob("*.jsonl"))


def test_the_system_prompt_that_litellm_logs_as_a_message_goes_back_in_its_place(tmp_path):
    request = request_of(1, "messages")
    payload = {
        "call_type": "anthropic_messages",
        "startTime": 1_790_000_000,
        "model": "old",
        "messages": [{"role": "system", "content": "Be brief."}, *request["messages"]],
        "model_parameters": {"max_tokens": 99, "tools": request["tools"]},
        "response": logged(1)["response"],
    }
    with ScriptedProvider(lambda request: LOOK) as provider:
        replay(write_replay(tmp_path, None, [payload], [arm_for(provider, "anthropic")]))

    assert provider.requests[0].json == request | {"model": "new", "system": "Be brief."}


def test_what_one_arm_cannot_be_sent_is_named_and_has_no_episode(tmp_path):
    lines = [logged(1), logged(2, more={"audio": {"voice": "x"}}), logged(3, more={"logit_bias": {"5": 1}})]
    with ScriptedProvider(lambda request: LOOK) as provider:
        ran = replay(write_replay(tmp_path, None, lines, [arm_for(provider, "openai"), arm_for(provider, "anthropic")]))

    assert (ran.stopped, sorted(ran.values("episode", "arm"))) == ({}, ["anthropic", *["openai"] * 3])
    reasons = {line.example: (line.arm, line.cause, line.reason) for line in ran.lines("left_out")}
    assert reasons["log.jsonl:2"] == ("anthropic", "untranslatable", "exectax can't translate audio")
    assert "logit_bias" in reasons["log.jsonl:3"][2]


def test_an_arm_that_can_be_sent_nothing_is_refused_before_any_call(tmp_path, unused_url):
    arm = {"model": "anthropic/new"}
    path = write_replay(tmp_path, unused_url, [logged(1, more={"audio": {"voice": "x"}})], [arm])

    with pytest.raises(InputError, match=r"arm a can be sent none of the requests.*translate audio"):
        preflight(drawn(path), Home(tmp_path))


def test_a_model_that_cannot_be_forced_to_call_a_tool_passes_the_preflight(tmp_path, unused_url):
    preflight(
        drawn(write_replay(tmp_path, unused_url, [logged(1)], [{"model": "moonshot/kimi-k2"}])),
        Home(tmp_path),
    )


def test_a_budget_stops_a_replay_and_a_resume_sends_each_request_once(tmp_path):
    lines = [logged(number) for number in range(10)]
    with ScriptedProvider(lambda request: say("Soon.").but(usage=(500_000, 250_000))) as provider:
        first = replay(write_replay(tmp_path, provider.url, lines, [PRICED], budget_usd=4))
        sent_within_budget = len(provider.received)
        resumed = replay(write_replay(tmp_path, provider.url, lines, [PRICED], budget_usd=100))

    assert (sent_within_budget, first.stopped["a"][:10]) == (4, "the budget")
    assert (resumed.run_id, resumed.is_resumed, resumed.stopped) == (first.run_id, True, {})
    assert sorted(map(number_of, provider.requests)) == list(range(10))


def test_a_log_that_was_edited_cannot_resume_its_run(tmp_path):
    with ScriptedProvider(lambda request: LOOK) as provider:
        replay(write_replay(tmp_path, provider.url, [logged(1)]), name="first")
        with pytest.raises(InputError, match="made from other suites"):
            replay(write_replay(tmp_path, provider.url, [logged(2)]), name="first")


def test_scattered_rejections_do_not_stop_an_arm_whose_episodes_have_no_grade(tmp_path):
    with ScriptedProvider(lambda request: LOOK if request.number % 2 else fail(400)) as provider:
        ran = replay(write_replay(tmp_path, provider.url, map(logged, range(24)), [{"concurrency": 1}]))

    assert ran.stopped == {}
    assert ran.values("result", "status").count("void") > 10


def test_the_estimate_prices_the_logged_tokens(tmp_path, unused_url):
    path = write_replay(tmp_path, unused_url, map(logged, range(5)), [PRICED], {"sample": 3}, trials=2)

    (estimated,) = estimate(drawn(path))

    assert (estimated.calls, estimated.spend_usd) == (6, pytest.approx(6 * (1000 + 2 * 50) / 1e6))


def test_running_a_stored_episode_again_says_that_traffic_has_no_tools(tmp_path):
    with ScriptedProvider(lambda request: LOOK) as provider:
        ran = replay(write_replay(tmp_path, provider.url, [logged(1)]))

    with pytest.raises(InputError, match="replayed traffic"):
        replay_episodes(ran.home, [ran.result.episode_id])


def test_check_says_what_is_drawn_and_what_cannot_be_replayed(tmp_path, unused_url):
    lines = [logged(1), logged(2, api="responses", more={"previous_response_id": "r"}), json.dumps(logged(3))[:50]]

    checked = exectax("check", write_replay(tmp_path, unused_url, lines, [PRICED]), cwd=tmp_path)

    assert "prod: 1 of 3 logged calls are drawn, from 1 conversation." in checked.stdout
    assert "1 call: the request depends on what the provider has stored (previous_response_id)" in checked.stdout
    assert "1 call: the line is damaged (such as log.jsonl, line 3" in checked.stdout
    assert "$0.0011" in checked.stdout


@pytest.mark.slow
def test_workers_share_a_replay_and_the_terminal_names_no_pick(tmp_path):
    lines = [logged(number, ("status", {"order": 1})) for number in range(12)]
    with ScriptedProvider(lambda request: LOOK) as provider:
        path = write_replay(tmp_path, provider.url, lines, [{"name": "old"}, {"name": "new"}], workers=2)
        ran = exectax("run", path, cwd=tmp_path)

    assert (ran.returncode, len(provider.received)) == (0, 24), ran.stderr
    assert "Agreement is not success" in ran.stdout
    assert "No pick" in ran.stdout
