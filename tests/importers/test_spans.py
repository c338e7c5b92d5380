"""Calls rebuilt from spans: what is judged, what isn't, and what is stored."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest

from exectax.home import Home
from tests.support.bodies import places
from tests.support.importing import import_logs, raw_bytes, saved, stored
from tests.support.spans import (
    CONVENTIONS,
    GOAL,
    SCHEMA,
    TOOL,
    export,
    genai,
    langchain,
    langfuse,
    litellm,
    older_genai,
    openinference,
    span,
    vercel,
)

RIGHT, WRONG = '{"order": 7}', '{"order": "seven"}'
REPLIES = {
    "ok": (RIGHT, "close"),
    "schema_violation": (WRONG, "close"),
    "invalid_json": ('{"order": 7,,', "close"),
    "unknown_action": (RIGHT, "shut"),
}
each_convention = pytest.mark.parametrize("convention", CONVENTIONS)


def saying(text, **fields):
    message = {"role": "assistant", "parts": [{"type": "text", "content": text}]}
    return genai(RIGHT) | {"gen_ai.output.messages": [message]} | fields


@each_convention
def test_each_convention_gives_the_outcomes_of_a_live_call(home, load, convention):
    load(export(*(span(convention(*reply), trace=f"a{n}") for n, reply in enumerate(REPLIES.values()))))
    replies = stored(home, "reply", "outcome", "input_tokens", "cached_input_tokens", "output_tokens")
    assert replies == [(outcome, 1000, 800, 50) for outcome in REPLIES]
    assert set(stored(home, "task", "goal")) == {GOAL}
    assert stored(home, "arm", "model") == ["m"]


def test_a_conversation_that_ends_on_a_spoiled_reply_did_not_finish(home, load):
    tool = {"openinference.span.kind": "TOOL", "tool.name": "close"}
    spans = []
    for trace, calls in {"a1": [langchain(WRONG), tool, langchain(RIGHT), tool], "a2": [langchain("{,")]}.items():
        spans += [root := span({}, trace=trace), *(span(each, trace=trace, parent=root) for each in calls)]
    load(export(*spans))
    assert stored(home, "reply", "outcome") == ["schema_violation", "ok", "invalid_json"]
    assert stored(home, "step", "call") == [2]
    assert stored(home, "result", "end_reason", "status") == [
        ("finished", "ungraded"),
        ("attempts_exhausted", "ungraded"),
    ]


def test_vercels_outer_span_adds_no_call(home, load):
    root = span(vercel(RIGHT) | {"ai.operationId": "ai.generateText", "ai.usage.inputTokens": 2000})
    tool = {"ai.toolCall.name": "close", "ai.toolCall.args": RIGHT, "ai.toolCall.result": "closed"}
    answer = vercel(RIGHT) | {"ai.response.toolCalls": None, "ai.response.text": "It is closed."}
    calls = [vercel(RIGHT), tool | {"ai.operationId": "ai.toolCall"}, answer]
    load(export(root, *(span(each, parent=root) for each in calls)))
    assert stored(home, "reply", "outcome", "input_tokens", "cached_input_tokens") == [("ok", 1000, 800)] * 2
    assert stored(home, "step", "call", "action", "arguments", "observation") == [(1, "close", '{"order":7}', "closed")]
    assert stored(home, "result", "answer") == ["It is closed."]


def test_cache_writes_are_read_under_their_newest_name(home, load):
    load(export(span(genai(RIGHT) | {"gen_ai.usage.cache_write.input_tokens": 150})))
    assert stored(home, "reply", "input_tokens", "cache_write_tokens") == [(1000, 150)]


FORMAT = {"type": "json_schema", "json_schema": {"schema": SCHEMA}}
NATIVE = {"output_mode": "native", "output_object": {"json_schema": SCHEMA}}
RESPONSE = {"object": "response", "status": "completed", "tools": [{"type": "function"} | TOOL["function"]]}
JUDGED = {
    "prose beside tools": (saying("Done."), "ok"),
    "a format in the settings": (
        saying(WRONG, **{"llm.invocation_parameters": {"response_format": FORMAT}}),
        "schema_violation",
    ),
    "pydantic-ai's format": (saying(WRONG, model_request_parameters=NATIVE), "schema_violation"),
    "pydantic-ai's forced tool": (saying("Done.", model_request_parameters={"allow_text_output": False}), "no_action"),
    "Vercel's forced tool": (saying("Done.", **{"ai.prompt.toolChoice": {"type": "required"}}), "no_action"),
    "a mistake that outlasted a parser": (vercel({"order": "seven"}), "schema_violation"),
    "a cut-off reply": (genai('{"ord') | {"gen_ai.response.finish_reasons": ["length"]}, "truncated"),
    "a provider's whole body": (
        {
            "openinference.span.kind": "LLM",
            "output.value": RESPONSE | {"output": [{"type": "function_call", "name": "close", "arguments": WRONG}]},
        },
        "schema_violation",
    ),
}


@pytest.mark.parametrize("case", JUDGED)
def test_a_reply_is_held_to_what_its_span_says_was_asked(home, load, case):
    attributes, outcome = JUDGED[case]
    load(export(span(attributes)))
    assert stored(home, "reply", "outcome") == [outcome]


def test_settings_in_a_neighbouring_span_apply_to_the_call(home, load):
    call = span(saying("Done.", **{"gen_ai.operation.name": "acompletion"}))
    raw = span(
        {"llm.openai.tools": str([TOOL]), "llm.openai.tool_choice": "required"}, "raw_gen_ai_request", parent=call
    )
    outer = span({"ai.operationId": "ai.generateObject", "ai.schema": SCHEMA}, trace="a2")
    inner = {"ai.operationId": "ai.generateObject.doGenerate", "ai.response.object": WRONG}
    load(export(call, raw, outer, span(inner, trace="a2", parent=outer)))
    assert stored(home, "reply", "outcome") == ["no_action", "schema_violation"]


LONG = json.dumps({"order": 7, "note": "x" * 300})
UNJUDGED = {
    "no tools": genai(WRONG) | {"gen_ai.tool.definitions": None},
    "no reply": genai(RIGHT) | {"gen_ai.output.messages": None},
    "a tool without its schema": genai(WRONG) | {"gen_ai.tool.definitions": [{"type": "function", "name": "close"}]},
    "a format without its schema": saying(WRONG, **{"gen_ai.output.type": "json"}),
    "redacted arguments": openinference("__REDACTED__"),
    "missing arguments": openinference(None),
    "a missing tool call": saying("I will.", **{"gen_ai.response.finish_reasons": ["tool_calls"]}),
    "only the reply's text": langfuse(RIGHT) | {"langfuse.observation.output": "I will."},
    "a reply cut with its JSON": genai(RIGHT) | {"gen_ai.output.messages": '[{"role": "assistant", "par'},
    "Langfuse's mark": langfuse(RIGHT) | {"langfuse.observation.output": "<truncated due to size exceeding limit>"},
    "arguments cut at a round limit": older_genai(LONG[:256]),
    "arguments cut like the prompt": older_genai(LONG[:150]) | {"gen_ai.prompt.0.content": "y" * 150},
    "one of two tools cut": openinference(RIGHT, "open") | {"llm.tools.1.tool.json_schema": '{"type": "function", "f'},
    "a schema cut": older_genai(WRONG) | {"llm.request.functions.0.parameters": '{"type": "obj'},
    "arguments that Vercel parsed": vercel({"order": 7}),
    "a stream that LangChain closed": langchain(RIGHT) | {"llm.invocation_parameters": {"stream": True}},
}


@pytest.mark.parametrize("case", UNJUDGED)
def test_what_a_span_cannot_show_is_neither_fine_nor_wasted(home, load, case):
    load(export(span(UNJUDGED[case])))
    assert stored(home, "reply", "outcome", "input_tokens") == [("unjudged", 1000)]


def test_dropped_attributes_may_have_held_the_tool_that_was_called(home, load):
    dropped = {"droppedAttributesCount": 9}
    load(export(span(openinference(RIGHT, "open"), **dropped), span(genai(RIGHT, "open"), **dropped)))
    assert stored(home, "reply", "outcome") == ["unjudged", "unknown_action"]


def test_langchains_good_call_does_not_vouch_for_the_ones_that_it_left_out(home, load):
    load(export(span(openinference(RIGHT)), scope="openinference.instrumentation.langchain"))
    assert stored(home, "reply", "outcome") == ["unjudged"]


def test_a_hit_in_litellms_cache_is_left_out_and_counted(home, load):
    imported = load(export(span(litellm(RIGHT)), span(litellm(RIGHT) | {"litellm.cache_hit": "True"}, trace="a2")))
    assert stored(home, "reply", "call") == [1]
    assert imported.notes == ["Calls left out because LiteLLM answered them from its own cache: 1."]


@pytest.mark.parametrize("prompt", [None, [{"role": "user", "parts": [{"type": "text"}]}]])
def test_only_prompts_that_were_recorded_can_be_repeats(home, load, prompt):
    unrecorded = genai(RIGHT) | {"gen_ai.input.messages": prompt}
    load(export(span(genai(RIGHT)), span(genai(RIGHT)), span(unrecorded, trace="a2"), span(unrecorded, trace="a2")))
    assert stored(home, "reply", "repeat") == [None, "same_request", None, None]


@each_convention
def test_keys_are_never_stored_and_text_only_if_wanted(tmp_path, convention):
    key = "planted0key0of0no0known0shape"
    secrets = {
        "llm.headers": {"x-own": key},
        "ai.request.headers.authorization": f"Bearer {key}",
        "llm.invocation_parameters": {"api_key": key, "extra_headers": {"x-own": key}},
    }
    failed = span(convention(RIGHT) | secrets, status={"code": 2, "message": f"HTTP 401: {key} is wrong"})
    path = saved(tmp_path / "log.json", export(failed, span(convention(WRONG) | secrets)))
    for keeps_text in (True, False):
        import_logs(home := Home(tmp_path / str(keeps_text)), path, keeps_text=keeps_text)
        everything = b"".join(raw_bytes(home).values()).decode()
        assert stored(home, "reply", "outcome") == ["rejected_request", "schema_violation"]
        assert [each in everything for each in (key, GOAL, "seven")] == [False, keeps_text, keeps_text]


def test_a_wrong_value_anywhere_in_an_attribute_damages_no_more_than_its_line(home, load_lines):
    rng, lines = Random(0), []
    cases = [each(RIGHT) for each in CONVENTIONS] + [attributes for attributes, _ in JUDGED.values()]
    for index in range(1500):
        attributes = json.loads(json.dumps(rng.choice(cases)))
        node, key = rng.choice(list(places(attributes)))
        node[key] = rng.choice([None, "", "\ud83d", -1, 10**30, float("nan"), True, [], [1], {}, {"type": []}, [{}]])
        lines.append(export(span(attributes, trace=f"{index:x}")))
    load_lines(lines, skip_damaged=True)
    assert len(stored(home, "reply", "call")) > 1300


def test_a_trace_that_an_earlier_version_stored_unjudged_stays_so(home, load):
    shutil.copytree(Path(__file__).parents[1] / "release/homes/v1/raw/otlp-d1ea8af646", home.raw / "otlp-d1ea8af646")
    before, (trace,) = raw_bytes(home), stored(home, "task", "task_id")
    imported = load(export(span(genai(WRONG), trace=trace)))
    assert (imported.added, imported.grown, imported.known, raw_bytes(home)) == (0, 0, 1, before)
