"""An MCP server's tools, over stdio or streamable HTTP."""

import asyncio
import os
import re
import shlex
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import IO

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from mcp.types import CallToolResult, EmbeddedResource, ResourceLink, TextContent, TextResourceContents, Tool

from exectax.actions import Action, ActionSpec
from exectax.environments.base import EnvironmentFailed, Observation, cut
from exectax.environments.tools.results import compact, show_error
from exectax.environments.tools.source import Tools, check_names
from exectax.errors import InputError, ToolError
from exectax.specs.suite import McpServer, Suite

START_TIMEOUT_S = 60
STDERR_TAIL_CHARS = 500


class McpTools(Tools):
    def __init__(self, server: McpServer, suite: Suite) -> None:
        self._server = server
        self._suite = suite
        self._client: Client
        self._tools: dict[str, Tool] = {}
        self._http_status = 200

    @property
    def actions(self) -> Sequence[ActionSpec]:
        return [ActionSpec(name, tool.description or "", tool.input_schema) for name, tool in self._tools.items()]

    async def act(self, action: Action) -> Observation:
        if action.name not in self._tools:
            return await super().act(action)
        tool = self._tools[action.name]
        self._http_status = 200
        try:
            result = await self._client.call_tool(tool.name, action.arguments, self._suite.tool_timeout_s)
            observation = Observation(cut(_text(result)), is_error=bool(result.is_error))
        except Exception as error:
            observation = show_error(self._translate(error))
        return replace(observation, is_write=_is_write(tool))

    async def rehearse(self, action: Action) -> Observation | None:
        is_write = action.name in self._tools and _is_write(self._tools[action.name])
        return Observation(compact({"ok": True}), is_write=True) if is_write else None

    async def serve(self, stderr: IO[str], is_ready: asyncio.Future[None], is_over: asyncio.Event) -> None:
        """Holds the connection. In a task of its own, since cancelling the SDK's shutdown would leak the process."""
        async with AsyncExitStack() as stack:
            self._client = await stack.enter_async_context(await self._connect(stack, stderr))
            listed = await _list_tools(self._client)
            # Providers refuse the dots and slashes that MCP allows in a name.
            self._tools = {re.sub(r"[^\w-]", "_", tool.name, flags=re.ASCII): tool for tool in listed}
            if len(self._tools) < len(listed):
                raise ValueError("two of its tools have names that differ in punctuation alone")
            is_ready.set_result(None)
            await is_over.wait()

    async def _connect(self, stack: AsyncExitStack, stderr: IO[str]) -> Client:
        server = self._server
        if server.command:
            parameters = StdioServerParameters(
                command=server.command[0],
                args=server.command[1:],
                env={name: _variable(name) for name in server.env},
                cwd=self._suite.folder or None,
            )
            return Client(stdio_client(parameters, stderr))  # type: ignore[arg-type]
        headers = {"Authorization": f"Bearer {_variable(server.api_key_env)}"} if server.api_key_env else {}
        http = httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [self._note_status]})
        await stack.enter_async_context(http)
        return Client(streamable_http_client(str(server.url), http_client=http, keep_open_on_network_error=True))

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK's errors leave it out."""
        if response.request.method == "POST":
            self._http_status = response.status_code

    def _translate(self, error: Exception) -> Exception:
        is_closed = isinstance(error, ConnectionClosedError)
        if isinstance(error, SessionNotFoundError) or (is_closed and self._server.command):
            raise EnvironmentFailed(f"{self.label} is gone: {error}") from error
        if is_closed:
            return ConnectionError(str(error))
        if isinstance(error, RequestTimeoutError):
            return TimeoutError(f"no result after {self._suite.tool_timeout_s:g} s")
        return ToolError(str(error), self._http_status if self._http_status >= 400 else None)

    @property
    def label(self) -> str:
        if self._server.command:
            return f"The MCP server `{shlex.join(self._server.command)}`"
        return f"The MCP server of suite '{self._suite.name}'"  # its address may hold a token

    def why_not_started(self, error: BaseException | None, stderr: IO[str]) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        reason = f"HTTP {self._http_status}" if self._http_status >= 400 else error
        stderr.seek(0)
        said = stderr.read()[-STDERR_TAIL_CHARS:]
        return f"{self.label} can't be used: {reason or f'no answer in {START_TIMEOUT_S} s'}\n{said}".strip()


@asynccontextmanager
async def open_mcp(server: McpServer, suite: Suite) -> AsyncIterator[McpTools]:
    tools = McpTools(server, suite)
    is_ready, is_over = asyncio.get_running_loop().create_future(), asyncio.Event()
    with tempfile.TemporaryFile("w+", errors="replace") as stderr:
        serving = asyncio.create_task(tools.serve(stderr, is_ready, is_over))
        try:
            await asyncio.wait([serving, is_ready], timeout=START_TIMEOUT_S, return_when=asyncio.FIRST_COMPLETED)
            if not is_ready.done():
                raise EnvironmentFailed(tools.why_not_started(serving.exception() if serving.done() else None, stderr))
            yield tools
        finally:
            is_over.set()
            if not is_ready.done():
                serving.cancel()
            await asyncio.shield(asyncio.gather(serving, return_exceptions=True))


async def check_mcp(server: McpServer, suite: Suite) -> list[str]:
    try:
        async with open_mcp(server, suite) as tools:
            names = [spec.name for spec in tools.actions]
    except EnvironmentFailed as error:
        raise InputError(str(error)) from error
    check_names(names, tools.label)
    return names


async def _list_tools(client: Client) -> list[Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise InputError(f"the variable {name} is not set")
    return value


def _is_write(tool: Tool) -> bool:
    hints = tool.annotations
    if hints is None or hints.read_only_hint:
        return False
    return hints.read_only_hint is False or hints.destructive_hint is not None


def _text(result: CallToolResult) -> str:
    parts = []
    for block in result.content:
        match block:
            case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
                parts.append(text)
            case ResourceLink(uri=uri):
                parts.append(str(uri))
            case _:
                parts.append(f"[{block.type} left out]")
    if not parts and result.structured_content is not None:
        return compact(result.structured_content)
    return "\n".join(parts)
