"""Cuts a request, in any wire format, into the blocks that a provider reads one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from exectax.llm.formats.values import SYSTEM_FIELDS, at, objects
from exectax.records import Message, PrefixBreak

_HISTORIES = ("messages", "input", "contents")
_FORMATS = (
    ("response_format",),
    ("text", "format"),
    ("output_config", "format"),
    ("output_format",),
    ("generationConfig", "responseSchema"),
    ("generationConfig", "responseJsonSchema"),
)
_KEPT_BY_THE_PROVIDER = ("previous_response_id", "conversation", "prompt", "cachedContent", "cached_content", "thread")
_CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")
# Texts are compared in pieces, so that two which differ only at the end still share a prefix.
_SYSTEM_PIECE, _MESSAGE_PIECE = 512, 2048
# A picture takes about a thousand tokens, however many bytes it has.
_PICTURE_BYTES = 4000
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm]\b)?"
_VOLATILE = re.compile(
    r"(?P<random_id>\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)"
    rf"|(?P<timestamp>\b(?:\d{{4}}-\d\d-\d\d(?:[T ]{_TIME})?|{_TIME}|1\d{{9}}(?:\d{{3}}|\.\d+)?\b))"
)
_SIGN_OF_VOLATILE = re.compile(r"[0-9:-](?:(?<=[:-])[0-9a-f]{2}|[0-9]{9})")
_CHARS_BEFORE_SIGN = 8


class Block(NamedTuple):
    exact: int
    """A hash of the block as it was sent."""
    loose: int
    """The same with the tools in one order, and with the system prompt's times and ids left out."""
    size: int
    change: PrefixBreak
    """What it is called when a prefix breaks here."""
    number: int
    """Of the tool, the system prompt's line or the message."""

    @property
    def place(self) -> str:
        places = {"tools_changed": "tool {}", "format_changed": "response format", "turn_rewritten": "message {}"}
        return places.get(self.change, "system prompt, line {}").format(self.number)


@dataclass
class PromptBlocks:
    blocks: list[Block]
    messages: list[Message]
    """The conversation, without the system prompt."""
    starts: list[int]
    """The index of each message's first block."""
    settings: int
    """A hash of the rest of the request."""
    asks_for_long_cache: bool


def prompt_blocks(body: Message) -> PromptBlocks | None:
    """Tools, format, system prompt, then turns. None if the request doesn't hold its whole prompt."""
    history = next((body[name] for name in _HISTORIES if body.get(name)), None)
    messages = [{"role": "user", "content": history}] if isinstance(history, str) else objects(history)
    if not messages or any(map(body.get, _KEPT_BY_THE_PROVIDER)):
        return None
    leading = next((i for i, each in enumerate(messages) if each.get("role") not in ("system", "developer")), 0)
    system = [*map(body.get, SYSTEM_FIELDS), *messages[:leading]]
    blocks = list(_tool_blocks(encoded(body.get("tools") or body.get("functions") or [])))
    for form in filter(None, (at(body, *path) for path in _FORMATS)):
        blocks.append(Block(hash(data := encoded(form)), hash(data), len(data), "format_changed", 1))
    blocks += _system_blocks("\n".join(texts(system)))
    starts = []
    for number, message in enumerate(messages[leading:], leading + 1):
        starts.append(len(blocks))
        data = _message_bytes(message)
        for start in range(0, len(data), _MESSAGE_PIECE):
            piece = data[start : start + _MESSAGE_PIECE]
            blocks.append(Block(hash(piece), hash(piece), len(piece), "turn_rewritten", number))
    settings = {name: value for name, value in body.items() if name not in (*_HISTORIES, *SYSTEM_FIELDS, "tools")}
    return PromptBlocks(blocks, messages[leading:], starts, hash(encoded(settings)), _asks_for_long_cache(body))


def encoded(value: Any, is_sorted: bool = False) -> bytes:
    try:
        return msgspec.json.encode(value, order="sorted" if is_sorted else None)
    except (TypeError, UnicodeError):  # half an emoji, or a value that isn't JSON
        return json.dumps(value, sort_keys=is_sorted, separators=(",", ":"), default=str).encode()


def texts(items: list[Any]) -> Iterator[str]:
    """The visible texts of messages, their parts or lists of either."""
    for item in items:
        if isinstance(item, dict) and not item.get("thought"):
            item = item.get("text") or item.get("content") or item.get("parts")
        if isinstance(item, str):
            yield item
        elif isinstance(item, list):
            yield from texts(item)


def without(value: Any, keys: tuple[str, ...]) -> Any:
    """JSON data without these keys at any depth, and with a stand-in of one size for each picture."""
    if isinstance(value, dict):
        return {key: without(each, keys) for key, each in value.items() if key not in keys}
    if isinstance(value, list):
        return [without(each, keys) for each in value]
    if isinstance(value, str) and len(value) > _PICTURE_BYTES and " " not in value:
        return str(hash(value)).ljust(_PICTURE_BYTES)
    return value


def _message_bytes(message: Message) -> bytes:
    """The message without its cache marks, which move from one request to the next and break nothing."""
    data = encoded(message)
    if b"cache_" in data or len(data) > _PICTURE_BYTES:
        message = without(message, _CACHE_MARKS)
    elif not isinstance(message.get("content"), list):
        return data
    match message.get("content"):
        case [{"type": "text", "text": str(text)}]:  # a text becomes a list only to take a mark
            message = message | {"content": text}
    return encoded(message)


@lru_cache(maxsize=64)
def _tool_blocks(data: bytes) -> tuple[Block, ...]:
    tools = objects(without(json.loads(data), _CACHE_MARKS))
    tools = [each for tool in tools for each in objects(tool.get("functionDeclarations")) or [tool]]
    as_sent, in_order = map(encoded, tools), sorted(encoded(tool, is_sorted=True) for tool in tools)
    return tuple(
        Block(hash(sent), hash(ordered), len(sent), "tools_changed", number)
        for number, (sent, ordered) in enumerate(zip(as_sent, in_order, strict=True), 1)
    )


@lru_cache(maxsize=64)
def _system_blocks(system: str) -> tuple[Block, ...]:
    blocks, line = [], 1
    for text, kind in _system_pieces(system):
        blocks.append(Block(hash(text), hash(kind or text), len(encoded(text)), kind or "system_changed", line))
        line += text.count("\n")
    return tuple(blocks)


def _system_pieces(system: str) -> Iterator[tuple[str, PrefixBreak | None]]:
    """Each time or id by itself, with its kind, and the text between them in pieces."""
    end = 0
    for found in [*_volatile_parts(system), None]:
        between = system[end : found.start() if found else None]
        yield from ((between[start : start + _SYSTEM_PIECE], None) for start in range(0, len(between), _SYSTEM_PIECE))
        if found:
            yield found[0], "timestamp" if found.lastgroup == "timestamp" else "random_id"
            end = found.end()


def _volatile_parts(system: str) -> Iterator[re.Match[str]]:
    """The pattern is slow, so it is tried only where a quick one finds a sign of it."""
    end = 0
    for sign in _SIGN_OF_VOLATILE.finditer(system):
        starts = range(max(end, sign.start() - _CHARS_BEFORE_SIGN), sign.start() + 1)
        if found := next(filter(None, (_VOLATILE.match(system, start) for start in starts)), None):
            yield found
            end = found.end()


def _asks_for_long_cache(body: Message) -> bool:
    """Claude's marks for an hour must come before any others, so the request's start and end tell."""
    if body.get("prompt_cache_retention") == "24h":
        return True
    messages = objects(body.get("messages"))
    marked = [body.get(name) for name in ("cache_control", "system")] + objects(body.get("tools"))[-1:]
    return b'"ttl":"1h"' in encoded([*marked, *messages[:1], *messages[-1:]])
