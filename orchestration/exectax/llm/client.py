"""Sends one request through litellm, and reports what became of it."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self

import httpx

from exectax.llm.replies import Exchange
from exectax.llm.routes import RESERVED, api_key, key_variable, provider_of
from exectax.llm.transport import Call, Connections, OneRequest, Settled, current_call, tls_context
from exectax.records import Message
from exectax.specs.benchmark import Endpoint

_NO_KEY = "no-key"
_MIN_KEY_CHARS = 8
_REHEARSED = ("openai", "anthropic", "gemini", "fireworks_ai", "groq", "openrouter", "ollama_chat")


@cache
def _litellm() -> Any:
    # Sends OpenAI-compatible routes through the same HTTP handler as the others, not through OpenAI's SDK.
    os.environ["EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"] = "True"
    os.environ["LITELLM_MODE"] = "PRODUCTION"  # otherwise it loads any .env that it finds above its own folder
    import litellm

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return litellm


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._key = api_key(endpoint)
        self._connections = Connections()

    async def __aenter__(self) -> Self:
        _litellm()
        from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler

        self._handler = AsyncHTTPHandler(client=httpx.AsyncClient(transport=OneRequest(), trust_env=False))
        tls_context()
        if provider_of(self.endpoint) in _REHEARSED:  # a route's first call takes a second
            await self._attempt([{"role": "user", "content": "Hello"}], {}, Call("", self.endpoint.timeout_s, None))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connections.close()

    async def send(self, messages: Sequence[Message], params: dict[str, Any], call_id: str) -> Exchange:
        """Makes at most one request. Raises nothing but cancellation."""
        exchange = await self._attempt(messages, params, Call(call_id, self.endpoint.timeout_s, self._connections))
        return replace(exchange, body=self._hidden(exchange.body), problem=self._hidden(exchange.problem))

    async def _attempt(self, messages: Sequence[Message], params: dict[str, Any], call: Call) -> Exchange:
        token = current_call.set(call)
        try:
            await _litellm().acompletion(**self._arguments(messages, params), client=self._handler)
        except Settled:
            pass
        except Exception as error:
            return call.exchange or Exchange(failure="rejected_request", problem=str(error))
        finally:
            current_call.reset(token)
        return call.exchange or Exchange(failure="rejected_request")

    def _arguments(self, messages: Sequence[Message], params: dict[str, Any]) -> dict[str, Any]:
        endpoint = self.endpoint
        settings = endpoint.model_dump(include={"temperature", "max_tokens"}, exclude_none=True)
        arguments = params | endpoint.params | settings | {"messages": messages}
        arguments = json.loads(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))
        key = self._key or _NO_KEY
        return arguments | {"model": endpoint.model, "api_base": endpoint.api_base, "api_key": key, "max_retries": 0}

    def _hidden(self, text: str | None) -> str | None:
        return text.replace(self._key, "[hidden]") if text and self._key and len(self._key) >= _MIN_KEY_CHARS else text
