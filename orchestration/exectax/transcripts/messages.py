"""Messages, system prompts and tools of any wire format, in one shape for reading. What it doesn't know stays JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from exectax.llm.formats.values import SYSTEM_FIELDS, at, objects, text
from exectax.records import Message, Preamble

_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_SHOWN_FIELDS = ("role", "content", "parts", "tool_calls", "tool_call_id", "type", "id", "status", "name", "images")


@dataclass(frozen=True)
class Block:
    kind: Literal["text", "tool_call", "tool_result", "screenshot", "picture", "data"]
    text: str
    """For a screenshot its path, and for a picture its data URL."""
    name: str | None = None


@dataclass(frozen=True)
class ReadMessage:
    role: str
    blocks: list[Block]

    def as_text(self) -> str:
        words = ("[a picture]" if each.kind == "picture" else each.text for each in self.blocks)
        lines = (" ".join(filter(None, (block.name, text))) for block, text in zip(self.blocks, words, strict=True))
        return f"{self.role}: " + "\n".join(lines)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    definition: Message


@dataclass(frozen=True)
class Setup:
    """What a request holds beside its conversation."""

    system_prompt: str
    tools: list[Tool]
    settings: Message


def read_message(message: Any) -> ReadMessage:
    if not isinstance(message, dict) or not {"content", "parts", "tool_calls"} & message.keys():
        return ReadMessage(text(at(message, "role") or at(message, "type")) or "item", list(_blocks(message)))
    blocks = [*_blocks(message.get("content") or message.get("parts")), *_blocks(message.get("tool_calls"))]
    images = message.get("images")  # Ollama's, in bare base64
    blocks += _blocks(
        [{"image_url": f"data:image/png;base64,{each}"} for each in images] if isinstance(images, list) else images
    )
    blocks += [
        Block("data", as_text(value), name) for name, value in message.items() if name not in _SHOWN_FIELDS and value
    ]
    return ReadMessage(text(message.get("role") or message.get("type")) or "user", blocks)


def read_setup(preamble: Preamble) -> Setup:
    return setup_of(preamble.params, preamble.messages)


def setup_of(fields: Message, system: list[Message]) -> Setup:
    given = [*(message.get("content") for message in system), *(fields.get(name) for name in SYSTEM_FIELDS)]
    prompt = "\n\n".join(block.text for each in given for block in _blocks(at(each, "parts") or each))
    settings = {name: value for name, value in fields.items() if name not in (*SYSTEM_FIELDS, "tools")}
    return Setup(prompt, list(_tools(fields.get("tools"))), settings)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _tools(declared: Any) -> Iterator[Tool]:
    for tool in objects(declared):
        if grouped := tool.get("functionDeclarations") or tool.get("function_declarations"):
            yield from _tools(grouped)
        else:
            inner = tool.get("function") or tool
            yield Tool(text(at(inner, "name") or tool.get("type")) or "tool", text(at(inner, "description")), tool)


def _blocks(content: Any) -> Iterator[Block]:
    match content:
        case None | "":
            pass
        case list():
            for part in content:
                yield from _blocks(part)
        case str(words) | {"text": str(words)}:
            yield Block("text", words)
        case {"type": "screenshot", "path": str(path)}:
            yield Block("screenshot", path)
        case (
            {"function": {"name": str(name), "arguments": arguments}}
            | {"type": "tool_use", "name": str(name), "input": arguments}
            | {"type": "function_call", "name": str(name), "arguments": arguments}
            | {"functionCall": {"name": str(name), "args": arguments}}
            | {"function_call": {"name": str(name), "args": arguments}}
        ):
            yield Block("tool_call", as_text(arguments), name)
        case {"type": "tool_result", "content": result} | {"type": "function_call_output", "output": result}:
            yield from (Block("tool_result", each.text) if each.kind == "text" else each for each in _blocks(result))
        case {"functionResponse": {"response": result}} | {"function_response": {"response": result}}:
            yield Block("tool_result", as_text(result))
        case _:
            yield Block("picture", url) if (url := _picture(content)) else Block("data", as_text(content))


def _picture(part: Any) -> str | None:
    """A picture that the part holds itself. One that it only links to is never fetched."""
    match part:
        case {"image_url": {"url": str(url)}} | {"image_url": str(url)}:
            pass
        case (
            {"source": {"media_type": kind, "data": data}}
            | {"inline_data": {"mime_type": kind, "data": data}}
            | {"inlineData": {"mimeType": kind, "data": data}}
        ):
            url = f"data:{kind};base64,{data}"
        case _:
            return None
    return url if _PICTURE.fullmatch(url) else None
