"""Puts an episode's tools together: their source, then the condition, then the user."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from exectax.environments.base import Environment, Scene
from exectax.environments.tools.functions import check_functions, open_functions
from exectax.environments.tools.source import Tools
from exectax.environments.tools.user import WithUser
from exectax.specs.suite import Suite

CONDITIONS = frozenset({"flaky", "drift", "deceptive"})


@asynccontextmanager
async def open_tools(scene: Scene) -> AsyncIterator[Environment]:
    async with _open_source(scene) as tools:
        # In every task of the suite, or the action's mere presence would say that a fact is missing.
        has_user = any(task.user_knows for task in (scene.task, *scene.suite.tasks))
        yield WithUser(tools, scene.task.user_knows) if has_user else tools


def check_tools(suite: Suite) -> None:
    """Raises InputError for a mistake that would otherwise spoil every episode."""
    if suite.tools:
        check_functions(suite.tools, [task for task in suite.tasks if task.start_url is None])


def _open_source(scene: Scene) -> AbstractAsyncContextManager[Tools]:
    if scene.suite.tools:
        return open_functions(scene.suite.tools, scene)
    return nullcontext(Tools())
