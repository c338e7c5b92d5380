"""The wire under litellm: it lets one request through per call, and keeps the response as it came."""

import asyncio
import ssl
import time
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache

import httpx

from exectax.llm.formats import errors, reader_for
from exectax.llm.formats.values import at, decode, objects, text
from exectax.llm.replies import Exchange
from exectax.records import now

MAX_REPLY_BYTES = 8 * 2**20
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Settled(BaseException):
    """Ends litellm's part in a call. Not an Exception, so that litellm can't retry, fall back or reword it."""


class Connections:
    """As many as there are calls at once. One httpx pool of that size would scan them all on every request."""

    def __init__(self) -> None:
        self._idle: list[httpx.AsyncClient] = []
        self._all: list[httpx.AsyncClient] = []

    async def exchange(self, request: httpx.Request, timeout_s: float) -> Exchange:
        client = self._idle.pop() if self._idle else self._open(request.url)
        request.extensions["timeout"] = httpx.Timeout(None).as_dict()
        started = time.perf_counter()

        def elapsed_ms() -> float:
            return (time.perf_counter() - started) * 1000

        try:
            async with asyncio.timeout(timeout_s):
                response = await client.send(request, stream=True)
                body = await _read_within_limit(response)
        except TimeoutError:
            return Exchange(latency_ms=elapsed_ms(), failure="timeout", problem=f"No reply within {timeout_s:g} s.")
        except (httpx.LocalProtocolError, httpx.UnsupportedProtocol) as error:
            return Exchange(failure="rejected_request", problem=f"The request can't be sent: {type(error).__name__}.")
        except (httpx.HTTPError, OSError) as error:
            problem = f"The connection to {request.url.netloc.decode()} failed: {str(error) or type(error).__name__}"
            return Exchange(latency_ms=elapsed_ms(), failure="connection_error", problem=problem)
        finally:
            self._idle.append(client)
        latency_ms = elapsed_ms()
        wait_s = None if response.is_success else _retry_after_s(response.headers, body)
        too_long = f"The reply is longer than {MAX_REPLY_BYTES // 2**20} MiB." if body is None else None
        return Exchange(body, response.status_code, latency_ms, wait_s, problem=too_long)

    def _open(self, url: httpx.URL) -> httpx.AsyncClient:
        self._all.append(httpx.AsyncClient(verify=tls_context(), trust_env=url.host not in _LOOPBACK))
        return self._all[-1]

    async def close(self) -> None:
        for client in self._all:
            await client.aclose()


@cache
def tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


async def _read_within_limit(response: httpx.Response) -> str | None:
    body = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                return None
    finally:
        await response.aclose()
    return body.decode("utf-8-sig", "replace")


def _retry_after_s(headers: httpx.Headers, body: str | None) -> float | None:
    details = objects(at(errors.error_in(decode(body)), "details"))
    delays = [text(detail.get("retryDelay")).removesuffix("s") for detail in details]
    stated = [(headers.get("retry-after-ms", ""), 0.001), (headers.get("retry-after", ""), 1)]
    for value, unit in [*stated, *((delay, 1) for delay in delays)]:
        if value.replace(".", "", 1).isdecimal() and len(value) < 20:
            return float(value) * unit
    try:
        date = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0, (date.replace(tzinfo=date.tzinfo or UTC) - now()).total_seconds())


@dataclass
class Call:
    call_id: str
    timeout_s: float
    connections: Connections | None
    """None rehearses the call: litellm builds the request, and nothing is sent."""
    exchange: Exchange | None = None
    is_sent: bool = False


current_call: ContextVar[Call] = ContextVar("current_call")


class OneRequest(httpx.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        call = current_call.get()
        if call.is_sent or not call.connections:
            raise Settled
        call.is_sent = True
        request.headers["X-Client-Request-Id"] = call.call_id
        call.exchange = exchange = await call.connections.exchange(request, call.timeout_s)
        body = decode(exchange.body)
        if exchange.http_status != 200 or body is None or reader_for(body) or errors.error_in(body):
            raise Settled  # litellm's reading of it would take more CPU than the rest of the call, and go unused
        return httpx.Response(200, headers={"Content-Type": "application/json"}, content=exchange.body)
