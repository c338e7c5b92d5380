"""What is said about the harness settings before a run, and what a live check sends for them."""

from types import SimpleNamespace

import pytest

from exectax.llm.cures import request_problems
from exectax.runner.estimating import INPUT_TOKENS_PER_CALL, TOKENS_PER_PAGE, TOKENS_PER_SCREENSHOT, estimate
from exectax.runner.live_check import check_live
from exectax.runner.preflight import warnings
from exectax.specs.arms import Arm
from exectax.specs.loading import load_benchmark
from exectax.specs.starter import write_starter
from tests.support.bench import in_turn, write_benchmark
from tests.support.browsing import browsing
from tests.support.provider import ScriptedProvider, call, say


def benchmark(folder, *arms, **fields):
    return load_benchmark(write_benchmark(folder, SimpleNamespace(url=None), arms, **fields))


@pytest.mark.parametrize(
    ("arm", "warning"),
    [
        ({"ends_with": "text"}, "`answer` in desk wants the value alone"),
        ({"model": "openai/gpt-3.5-turbo", "vision": True}, "whether openai/gpt-3.5-turbo takes images"),
        ({"model": "local/lab/tiny", "memory_tokens": 9000}, "its window of 8,192 tokens"),
    ],
)
def test_a_setting_that_may_spoil_the_results_is_warned_of(tmp_path, arm, warning):
    (given,) = warnings(benchmark(tmp_path, arm, {"name": "sound", "model": "openai/gpt-4o", "vision": True}))

    assert given.startswith("a: ") and warning in given


def test_the_starter_and_the_hosted_preset_end_with_text_and_draw_no_warning(tmp_path):
    for loaded in map(load_benchmark, (write_starter(tmp_path)[0], "providers")):
        assert loaded.spec.arms[0].ends_with == "text" and list(warnings(loaded)) == []


def test_the_estimate_counts_each_remembered_page_and_screenshot(tmp_path):
    price = {"price": {"input": 1_000_000, "output": 0}}
    arms = [price, price | {"name": "b", "vision": True}, price | {"name": "c", "memory_tokens": 500}]

    plain, with_vision, forgetful = estimate(benchmark(tmp_path, *arms, **browsing({"/": "Hello"})))

    assert plain.calls == 5 and plain.spend_usd == 5 * INPUT_TOKENS_PER_CALL + 15 * TOKENS_PER_PAGE
    assert with_vision.spend_usd - plain.spend_usd == 15 * TOKENS_PER_SCREENSHOT
    assert forgetful.spend_usd == 5 * (INPUT_TOKENS_PER_CALL + 500)


def test_a_model_that_cannot_be_forced_to_call_a_tool_needs_no_cure_with_text():
    arm = Arm(name="a", model="anthropic/claude-sonnet-5-5", params={"reasoning_effort": "low"})

    assert request_problems(arm) and request_problems(arm.model_copy(update={"ends_with": "text"})) == []


def test_a_live_check_sends_the_arms_prompt_and_an_image_and_takes_text():
    with ScriptedProvider(in_turn(call("order_status", order="1042"), say("It has shipped."))) as provider:
        settings = {"system_prompt": "Be kind.", "ends_with": "text", "vision": True}
        check = check_live(Arm(name="a", model="openai/a", api_base=provider.url, **settings))

    system, task = provider.requests[0].messages
    assert [reply.outcome for reply in check.replies] == ["ok", "ok"]
    assert (system["content"], task["content"][1]["type"]) == ("Be kind.", "image_url")
    assert "tool_choice" not in provider.requests[0].json
