import asyncio
import signal
from contextlib import asynccontextmanager

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from exectax.loopback import serve


async def test_an_app_is_served_quietly_for_the_length_of_the_block(capfd):
    events = []

    @asynccontextmanager
    async def lifespan(app):
        events.append("started")
        yield
        events.append("stopped")

    handler = signal.getsignal(signal.SIGINT)
    app = Starlette(routes=[Route("/", lambda request: PlainTextResponse("hello"))], lifespan=lifespan)
    async with httpx.AsyncClient(trust_env=False) as client:
        async with serve(app) as url:
            assert (await client.get(url)).text == "hello"
            assert signal.getsignal(signal.SIGINT) == handler
        with pytest.raises(httpx.TransportError):
            await client.get(url)
    assert events == ["started", "stopped"]
    assert capfd.readouterr() == ("", "")


async def test_a_request_that_never_ends_does_not_hold_up_the_exit():
    arrived = asyncio.Event()

    async def never(request):
        arrived.set()
        await asyncio.Event().wait()

    async with httpx.AsyncClient(trust_env=False, timeout=None) as client:
        async with serve(Starlette(routes=[Route("/", never)])) as url:
            request = asyncio.create_task(client.get(url))
            await arrived.wait()
        with pytest.raises(httpx.TransportError):
            await request


async def test_an_app_that_fails_to_start_raises_instead_of_exiting():
    def lifespan(app):
        raise ValueError

    with pytest.raises(OSError, match="failed to start"):
        async with serve(Starlette(lifespan=lifespan)):
            pass
