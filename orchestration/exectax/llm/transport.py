"""Puts one request on the wire, and keeps the response as it came."""

import asyncio
import ssl
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache

import httpx

from exectax.llm.formats import errors
from exectax.llm.formats.values import at, decode, objects, text
from exectax.llm.replies import Exchange
from exectax.records import now

MAX_REPLY_BYTES = 8 * 2**20
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Connections:
    """As many as there are calls at once. One httpx pool of that size would scan them all on every request."""

    def __init__(self) -> None:
        self._idle: list[httpx.AsyncClient] = []
        self._all: list[httpx.AsyncClient] = []

    async def exchange(self, request: httpx.Request, timeout_s: float) -> Exchange:
        client = self._idle.pop() if self._idle else self._open(request.url)
        request.extensions["timeout"] = httpx.Timeout(None).as_dict()  # those count silence, which a dribble resets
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
        date: datetime = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - now()).total_seconds())
