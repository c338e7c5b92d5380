"""Ollama's /api/chat."""

from typing import Any

from exectax.llm.formats.values import at, count, objects, text, tool_call
from exectax.llm.replies import Completion
from exectax.records import Usage


def read(body: Any) -> Completion:
    message, reason = at(body, "message"), text(at(body, "done_reason"))
    thinking = text(at(message, "thinking"))
    return Completion(
        text=text(at(message, "content")),
        tool_calls=tuple(
            tool_call(call.get("id"), at(call, "function", "name"), at(call, "function", "arguments"))
            for call in objects(at(message, "tool_calls"))
        ),
        is_cut_off=reason == "length" or at(body, "done") is False,
        finish_reason=reason or None,
        usage=Usage(
            input_tokens=count(at(body, "prompt_eval_count")) or None, output_tokens=count(at(body, "eval_count"))
        ),
        reported_model=text(at(body, "model")) or None,
        reader="ollama",
        carry={"reasoning_content": thinking} if thinking else {},
    )
