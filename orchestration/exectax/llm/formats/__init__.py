"""One reader per wire format. The body's own shape chooses it, so the same bytes read the same on every route."""

from collections.abc import Callable
from typing import Any

from exectax.llm.formats import chat, generate_content, messages, ollama, responses
from exectax.llm.formats.values import at
from exectax.llm.replies import Completion


def reader_for(body: Any) -> Callable[[Any], Completion] | None:
    if isinstance(at(body, "choices"), list) and at(body, "object") != "text_completion":
        return chat.read
    if at(body, "object") == "response":
        return responses.read
    if at(body, "type") == "message":
        return messages.read
    if any(at(body, key) is not None for key in ("candidates", "promptFeedback", "usageMetadata")):
        return generate_content.read
    if at(body, "message") is not None and at(body, "done") is not None:
        return ollama.read
    return chat.read if at(body, "object") == "chat.completion" else None
