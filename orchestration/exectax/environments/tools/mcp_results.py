"""Turns an MCP tool's result into the text that the agent sees."""

from typing import Any

from mcp.types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent, TextResourceContents

from exectax.environments.json_data import compact, parsed


def result_text(result: CallToolResult) -> str:
    parts = list(map(_text, result.content))
    if result.structured_content is not None and not _is_repeated(result.structured_content, parts):
        parts.append(compact(result.structured_content))
    return "\n".join(parts)


def _text(block: ContentBlock) -> str:
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case ResourceLink(uri=uri):
            return str(uri)
    return f"[{block.type} left out]"


def _is_repeated(structured: Any, parts: list[str]) -> bool:
    """Whether the text already holds the data. SDKs wrap a plain value or a list in an object of one field."""
    forms = [structured, *(structured.values() if isinstance(structured, dict) and len(structured) == 1 else ())]
    data = list(map(parsed, parts))
    return bool(parts) and any(form in (*parts, *data, parts, data) for form in forms)
