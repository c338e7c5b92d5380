"""Takes values out of a body in which any field may be missing or of the wrong type."""

import json
from typing import Any

from exectax.llm.replies import ToolCall
from exectax.records import Message

SYSTEM_FIELDS = ("system", "instructions", "systemInstruction", "system_instruction")
"""The fields of a request that may hold its system prompt, in any wire format."""
_MAX_TOKENS = 10**9


def decode(body: str | None) -> Any:
    try:
        return json.loads(body or "", strict=False)
    except (ValueError, RecursionError):
        return None


def at(data: Any, *path: str) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def objects(value: Any) -> list[Message]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def of_type(value: Any, *types: str) -> list[Message]:
    return [item for item in objects(value) if item.get("type") in types]


def joined(parts: list[Message], key: str = "text") -> str:
    return "".join(text(part.get(key)) for part in parts)


def picked(data: Any, *keys: str) -> Message:
    return {key: data[key] for key in keys if at(data, key) is not None}


def count(value: Any) -> int | None:
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:  # some servers quote their numbers
        return int(value)
    is_whole = type(value) in (int, float) and 0 <= value < _MAX_TOKENS and value == int(value)
    return int(value) if is_whole else None


def share(*spellings: Any) -> int | None:
    """A part of a token count, such as the cached part. Providers leave one out when it is zero."""
    return count(next((value for value in spellings if value is not None), 0))


def total(*counts: int | None) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def tool_call(call_id: Any, name: Any, arguments: Any, carry: Message | None = None) -> ToolCall:
    if not isinstance(arguments, str):
        arguments = json.dumps({} if arguments is None else arguments, ensure_ascii=False)
    return ToolCall(text(call_id), text(name), arguments, carry or {})
