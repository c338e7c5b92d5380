"""What the model is shown of its past, in whole episodes."""

import json

import pytest

from exectax.agent.condensing import REST_LEFT_OUT
from exectax.runner.replay import replay_episodes
from tests.support.bench import RIGHT, logged_prompts, run, run_replies, write_benchmark
from tests.support.browsing import browsing
from tests.support.provider import ScriptedProvider, call, calls, fail

LISTS = {f"/{page}": "".join(f"<p>Order {page}.{row} is at the depot</p>" for row in range(60)) for page in range(8)}
VISITS = [call("goto", url=f"/{page}") for page in range(1, 8)]
TOO_LONG = fail(400, body={"error": {"code": "context_length_exceeded", "message": "too long"}})


def test_by_default_each_prompt_of_a_long_episode_opens_with_the_one_before(tmp_path):
    ran, requests = run_replies(tmp_path, *VISITS, RIGHT, **browsing(LISTS))

    last = requests[-1].messages
    assert all(request.messages == last[: len(request.messages)] for request in requests)
    assert all(f"Order {page}.59" in json.dumps(last) for page in range(8))
    assert set(ran.values("request", "forgotten_tokens")) == {0}


def test_past_memory_tokens_the_agent_is_told_and_the_log_shows_it(tmp_path):
    ran, requests = run_replies(tmp_path, *VISITS, RIGHT, arms=[{"memory_tokens": 2500}], **browsing(LISTS))

    is_told = [REST_LEFT_OUT in json.dumps(request.messages) for request in requests]
    assert [tokens > 0 for tokens in ran.values("request", "forgotten_tokens")] == is_told
    assert (is_told[1], is_told[-1]) == (False, True)
    assert logged_prompts(ran) == [request.messages for request in requests]
    assert sum(len(json.dumps(added)) for added in ran.values("request", "added")) < len(requests[-1].body)


def test_each_call_of_a_batch_gets_its_own_page_even_past_the_limit(tmp_path):
    batch = calls(*(("goto", {"url": f"/{page}"}) for page in (1, 2, 3)))

    _, (_, second) = run_replies(tmp_path, batch, RIGHT, arms=[{"memory_tokens": 500}], **browsing(LISTS))

    assert all(f"Order {page}.59" in answer["content"] for page, answer in enumerate(second.messages[-3:], 1))


def run_in_small_window(folder, arm):
    replies = iter([*VISITS, RIGHT])
    with ScriptedProvider(lambda asked: TOO_LONG if len(str(asked.messages)) > 9000 else next(replies)) as provider:
        return run(write_benchmark(folder, provider, arms=[arm], **browsing(LISTS)))


@pytest.mark.slow
def test_a_window_smaller_than_the_default_memory_costs_no_episode_and_no_attempt(tmp_path):
    ran = run_in_small_window(tmp_path, {})

    assert ran.result.is_success
    assert "context_exceeded" in ran.values("reply", "outcome") and set(ran.values("request", "attempt")) == {1}
    assert [replay.divergence for replay in replay_episodes(ran.home, [ran.result.episode_id])] == [None]


@pytest.mark.slow
def test_a_memory_that_the_user_set_is_not_lowered(tmp_path):
    assert run_in_small_window(tmp_path, {"memory_tokens": 20_000}).result.end_reason == "context_exceeded"
