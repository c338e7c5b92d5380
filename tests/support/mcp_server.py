"""An MCP server that lists one tool a page. Run it for stdio, or serve `build_server().streamable_http_app()`."""

import os

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

NOTE = {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]}
NOTHING = {"type": "object"}
TOOLS = [
    types.Tool(name="notes.add", input_schema=NOTE, annotations=types.ToolAnnotations(read_only_hint=False)),
    types.Tool(name="read", description="All notes.", input_schema=NOTHING),
    *(types.Tool(name=name, input_schema=NOTHING) for name in ("whoami", "fail", "hang", "die")),
]


def build_server():
    notes = []

    async def list_tools(context, params):
        index = int(params.cursor or 0) if params else 0
        return types.ListToolsResult(tools=[TOOLS[index]], next_cursor=str(index + 1) if TOOLS[index + 1 :] else None)

    async def call_tool(context, params):
        if params.name == "notes.add":
            notes.append(params.arguments["note"])
        elif params.name == "hang":
            await anyio.sleep_forever()
        elif params.name == "die":
            os._exit(1)
        whoami = f"{os.getpid()} {os.environ.get('PASSED_ON')} {os.environ.get('KEPT_BACK')}"
        text = whoami if params.name == "whoami" else ",".join(notes)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=params.name == "fail")

    return Server("notes", on_list_tools=list_tools, on_call_tool=call_tool)


async def main():
    server = build_server()
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
