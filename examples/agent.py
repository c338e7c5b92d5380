"""A whole agent on the OpenAI SDK, for tool suites. `exectax run examples/agent.yaml` measures it."""

import asyncio
import json
import os

from mcp import Client
from openai import AsyncOpenAI

HOW_TO_END = (
    'When you are done, reply with JSON alone: {"answer": "<only the value asked for>", "success": true or false}'
)


async def use(tools: Client, name: str, arguments: str) -> str:
    try:
        result = await tools.call_tool(name, dict(json.loads(arguments or "{}")))
    except (ValueError, TypeError) as error:
        return f"The arguments are not a JSON object: {error}"
    return result.content[0].text


async def main() -> None:
    messages = [
        {"role": "system", "content": f"{os.environ['EXECTAX_INSTRUCTIONS']}\n{HOW_TO_END}"},
        {"role": "user", "content": os.environ["EXECTAX_GOAL"]},
    ]
    # The SDK finds exectax's gateway in OPENAI_BASE_URL and OPENAI_API_KEY.
    async with AsyncOpenAI() as model, Client(os.environ["EXECTAX_MCP_URL"]) as tools:
        while True:  # exectax ends the episode at its limits
            offered = [
                {
                    "type": "function",
                    "function": {"name": t.name, "description": t.description, "parameters": t.input_schema},
                }
                for t in (await tools.list_tools()).tools
            ]
            reply = await model.chat.completions.create(
                model=os.environ["EXECTAX_MODEL"], messages=messages, tools=offered
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                print(" ".join((message.content or "").splitlines()).strip("` ").removeprefix("json "))
                return
            messages.append(message.to_dict())
            for call in message.tool_calls:
                result = await use(tools, call.function.name, call.function.arguments)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


asyncio.run(main())
