"""One model call from someone else's log: what it is, how it is judged, and how it joins a transcript.

`call_logs.read_calls` reads them from a path.
"""

import json
import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from exectax.gateway.apis import CHAT, GENERATE_CONTENT, MESSAGES, RESPONSES
from exectax.gateway.apis.api import Api, Declared
from exectax.gateway.judging import verdict_on
from exectax.importers.blame import outcome_of
from exectax.importers.log_file import Place
from exectax.importers.pricing import priced_model
from exectax.importers.transcript import Transcript
from exectax.llm.formats import errors, reader_for
from exectax.llm.formats.values import at, decode, objects
from exectax.llm.replies import Completion, Exchange, Verdict
from exectax.llm.reply_fields import breakage_fields
from exectax.llm.response_reader import read
from exectax.llm.reuse.blocks import texts
from exectax.llm.reuse.history import PromptHistory
from exectax.llm.streams.assembly import assemble, assembled_body, is_stream
from exectax.llm.streams.events import DONE
from exectax.outcomes import WASTED
from exectax.records import Message, Reply, Request, Usage

APIS: dict[str, Api] = {api.name: api for api in (CHAT, RESPONSES, MESSAGES, GENERATE_CONTENT)}
_LOGGERS_MARK = re.compile(
    r"(redacted|truncated).by.litel|litellm_truncated|([\[<(]|__|\.\.\.)(redacted|truncated)", re.I
)
_MAX_MARK_CHARS = 20
_PLAIN_OUTPUT = ("message", "reasoning", "function_call")
_NOT_FOR_THE_MODEL = ("metadata", "litellm_metadata", "client_metadata", "labels", "user", "safety_identifier")


@dataclass
class LoggedCall:
    wire_format: str
    """The request's, as a key of `APIS`. The response is read by its own shape."""
    request: Message
    response: Any
    """A body, a list of chunks, or the text of either. None if the log has none."""
    episode: str | None = None
    model: str | None = None
    """The model that was asked for."""
    status: int | None = None
    """HTTP."""
    error: str | None = None
    """What the logger says went wrong, when it kept no body of the error."""
    started_at: datetime | None = None
    """A time without a zone can only put calls in order."""
    latency_ms: float | None = None
    first_token_ms: float | None = None
    is_streamed: bool = False
    """Set when the log has put a stream together already."""
    cost_usd: float | None = None
    usage: Usage | None = None
    """Counts that the log gives beside the response. They take the place of the response's own."""
    provider: str | None = None
    place: Place | None = None
    fingerprint: str | None = None
    """A digest by which the call is known when it comes again."""
    why_unjudged: str | None = None
    """Set where the log may lack a part of the call, so that the reply can be called neither fine nor wasted."""
    why_not_ok: str | None = None
    """Set where the log may hide a mistake. One that it shows still counts."""

    @property
    def api(self) -> Api:
        return APIS[self.wire_format]

    @property
    def zoned_start(self) -> datetime | None:
        return self.started_at if self.started_at and self.started_at.tzinfo else None


class Judged(NamedTuple):
    exchange: Exchange
    """Its body is the reply put together, if it was streamed."""
    completion: Completion
    verdict: Verdict


def record_call(transcript: Transcript, call: LoggedCall, history: PromptHistory | None) -> tuple[Reply, Judged]:
    """Judges the call and adds it, with its prompt. The steps are the caller's to add.

    `history` holds the log's earlier calls. Without it, repeats and prefixes stay unknown.
    """
    exchange, completion, verdict = judged = judge(call)
    reply = transcript.call(
        verdict.outcome,
        call.usage or completion.usage,
        at=call.zoned_start,
        problem=verdict.problem,
        is_repairable=verdict.is_repairable,
        http_status=call.status,
        reader=completion.reader,
        reported_model=completion.reported_model or call.model,
        finish_reason=completion.finish_reason,
        latency_ms=call.latency_ms,
        is_streamed=exchange.is_streamed,
        first_token_ms=call.first_token_ms,
        served_by=completion.served_by or call.provider,
        service_tier=completion.service_tier,
        stated_cost_usd=completion.stated_cost_usd if call.cost_usd is None else call.cost_usd,
        body=exchange.body,
        **breakage_fields(completion, verdict),
    )
    request, _ = transcript.calls[-1]
    request.model = priced_model(call.model, completion.reported_model, call.provider)
    if history and not _is_prompt_cut(call):
        _note_reuse(history, call, completion, request, reply)
    left_out = (call.api.history, *_NOT_FOR_THE_MODEL)
    params = {name: value for name, value in call.request.items() if name not in left_out}
    transcript.prompt(call.api.conversation(call.request), params, call.fingerprint)
    return reply, judged


def judge(call: LoggedCall) -> Judged:
    """The verdict that a live call would get, or `unjudged` where the log doesn't hold enough for one."""
    body, is_streamed, is_whole = _body_of(call.response)
    written = json.dumps(body, ensure_ascii=False) if isinstance(body, dict | list) else body and str(body)
    exchange = Exchange(written or None, call.status, problem=call.error, is_streamed=is_streamed or call.is_streamed)
    has_failed = (call.status or 200) >= 300 or errors.error_in(body)
    if not has_failed and not reader_for(body):
        problem = call.error or "The log holds no reply that can be read."
        completion = Completion(outcome_of(call.error) if call.error else "unjudged", problem)
    else:
        completion = read(exchange)
    verdict = _verdict(call, body, completion)
    if not is_whole and verdict.outcome in WASTED:
        verdict = _unjudged("The log's chunks end before the reply does.")
    if call.why_unjudged and not completion.outcome:
        verdict = _unjudged(call.why_unjudged)
    elif call.why_unjudged and verdict.outcome in WASTED:
        verdict = replace(verdict, is_partly_judged=True)
    elif call.why_not_ok and verdict.outcome == "ok":
        verdict = _unjudged(call.why_not_ok, is_partly_judged=True)
    return Judged(exchange, completion, verdict)


def is_marked_by_logger(text: str) -> bool:
    """Whether the text holds a sign that something was cut out of it, or blacked out, on its way to the log."""
    lowered = text.lower()
    return ("redacted" in lowered or "truncated" in lowered) and bool(_LOGGERS_MARK.search(text))


def _note_reuse(history: PromptHistory, call: LoggedCall, read: Completion, request: Request, reply: Reply) -> None:
    if compared := history.compare(call.request, request.model, call.episode, call.zoned_start):
        for name, value in compared.fields.items():
            setattr(request, name, value)
        completion = replace(read, usage=call.usage) if call.usage else read
        reply.repeat = history.add(compared, completion, reply.outcome, call.latency_ms)


def _is_prompt_cut(call: LoggedCall) -> bool:
    """Whether a logger has made different prompts look alike. Agents cut long results too, but then send them so."""
    parts = texts(call.api.conversation(call.request))
    return any(is_marked_by_logger(text) for text in parts if len(text) <= _MAX_MARK_CHARS or "litellm" in text)


def _body_of(response: Any) -> tuple[Any, bool, bool]:
    """The body as it would be unstreamed, whether it was streamed, and whether the log is known to hold all of it."""
    if isinstance(response, str):
        if not is_stream(response):
            data = decode(response)
            return _body_of(data) if isinstance(data, dict | list) else (response, False, True)
        body = assembled_body(response)
        return (None if at(body, "error") and is_marked_by_logger(response[-200:]) else body), True, True
    if not isinstance(response, list) or not response:
        return response or None, False, True
    chunks = [chunk if chunk == DONE or not isinstance(chunk, str) else decode(chunk) or chunk for chunk in response]
    body = assemble(chunks).body
    if not body.get("error"):
        return body, True, True
    # An SDK doesn't pass on the [DONE] that is all that ends some streams.
    return assemble([*chunks, DONE]).body, True, False


def _verdict(call: LoggedCall, body: Any, completion: Completion) -> Verdict:
    declared = call.api.declared(call.request)
    if completion.outcome:
        return verdict_on(completion, declared, has_other_call=False, check_text=None)
    if not _declares_something(declared):
        return _unjudged("The log holds neither tools nor a response format for this request.")
    if any(
        map(is_marked_by_logger, [completion.text, *(each.name + each.arguments for each in completion.tool_calls)])
    ):
        return _unjudged("The logger cut or redacted the reply.")
    has_other_call = completion.reader == call.wire_format and call.api.has_other_call(body)
    verdict = verdict_on(completion, declared, has_other_call, check_text=None)
    if verdict.outcome == "unknown_action" and not declared.params.get("tools"):
        return _unjudged("The reply calls a tool, and the log holds none for this request.")
    if verdict.outcome in ("unknown_action", "no_action") and _has_unknown_kind(call, declared, body):
        return _unjudged("The call involves a kind of tool that exectax doesn't know.", is_partly_judged=True)
    is_about_schemas = verdict.outcome in ("unknown_action", "schema_violation")
    if is_about_schemas and is_marked_by_logger(json.dumps([call.request.get("tools"), declared.params])):
        return _unjudged("The logger cut or redacted the request's tools or format.", is_partly_judged=True)
    return verdict


def _declares_something(declared: Declared) -> bool:
    has_format = at(declared.params, "response_format", "type") in ("json_object", "json_schema")
    return has_format or any(at(tool, "function", "name") for tool in objects(declared.params.get("tools")))


def _has_unknown_kind(call: LoggedCall, declared: Declared, body: Any) -> bool:
    is_unnamed = not all(at(tool, "function", "name") for tool in objects(declared.params.get("tools")))
    has_other_output = any(item.get("type") not in _PLAIN_OUTPUT for item in objects(at(body, "output")))
    return is_unnamed or has_other_output or bool(call.request.get("functions"))


def _unjudged(problem: str, is_partly_judged: bool = False) -> Verdict:
    return Verdict("unjudged", problem=problem, is_partly_judged=is_partly_judged)
