"""Puts an episode's tools together: their source, then the condition, then the user."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from exectax.environments.base import Environment, Scene
from exectax.environments.tools.condition import Condition
from exectax.environments.tools.deceptive import Deceptive
from exectax.environments.tools.drift import Drift
from exectax.environments.tools.flaky import Flaky
from exectax.environments.tools.functions import check_functions, open_functions
from exectax.environments.tools.source import Tools
from exectax.environments.tools.user import WithUser
from exectax.errors import InputError
from exectax.specs.code import split_ref
from exectax.specs.suite import Suite, Task

LAYERS: dict[str, type[Condition]] = {"flaky": Flaky, "drift": Drift, "deceptive": Deceptive}
CONDITIONS = frozenset(LAYERS)


@asynccontextmanager
async def open_tools(scene: Scene) -> AsyncIterator[Environment]:
    async with _open_source(scene) as tools:
        if layer := LAYERS.get(scene.faults.condition):
            tools = layer(tools, scene)
        yield WithUser(tools, scene.task.user_knows) if scene.suite.offers_ask_user else tools


def check_tools(suite: Suite) -> None:
    """Raises InputError for a mistake that would otherwise spoil every episode. Starts an MCP server once."""
    tasks = [task for task in suite.tasks if task.start_url is None and task.site is None]
    if suite.tools:
        check_functions(suite.tools, tasks)
    elif suite.mcp:
        from exectax.environments.tools.mcp_server import check_mcp

        with ThreadPoolExecutor() as pool:  # the caller may have a loop of its own
            pool.submit(asyncio.run, check_mcp(suite.mcp, suite)).result()
    has_state = suite.tools is not None and split_ref(suite.tools)[1] is not None
    if not has_state and (task := next(filter(_reads_state, tasks), None)):
        raise InputError(
            f"Task '{task.id}' of suite '{suite.name}' checks a state, which only a class of tools has: "
            "write `tools: ./file.py:Class`, or check with a `function`."
        )


def _reads_state(task: Task) -> bool:
    return task.may_change is not None or any(check.state for check in (task.expect, *task.milestones, *task.forbidden))


def _open_source(scene: Scene) -> AbstractAsyncContextManager[Tools]:
    if scene.suite.tools:
        return open_functions(scene.suite.tools, scene)
    if scene.suite.mcp:
        from exectax.environments.tools.mcp_server import open_mcp

        return open_mcp(scene.suite.mcp, scene.suite)
    return nullcontext(Tools())
