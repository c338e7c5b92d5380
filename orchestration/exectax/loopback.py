"""Serves an ASGI app on loopback, cheaply enough to do it once for each episode."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.types import ASGIApp


@asynccontextmanager
async def serve(app: ASGIApp) -> AsyncIterator[str]:
    """Yields the origin, such as http://127.0.0.1:40123. Requests still running at the end are cancelled."""
    config = uvicorn.Config(
        app,
        host="127.0.0.1",
        port=0,
        interface="asgi3",
        log_config=None,
        log_level="critical",
        access_log=False,
        # A connection that the server closes just as a client reuses it would look like a fault.
        timeout_keep_alive=3600,
    )
    config.load()
    # Server.serve() would take over the process's signals, and sleeps for 200 ms on its way out.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    try:
        await server.startup()
    except SystemExit:
        raise OSError("The server on loopback failed to start.") from None
    (listener,) = server.servers
    try:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    finally:
        listener.close()
        for connection in list(server.server_state.connections):
            connection.transport.close()
        requests = list(server.server_state.tasks)
        for request in requests:
            request.cancel()
        await asyncio.gather(*requests, return_exceptions=True)
        await server.lifespan.shutdown()
