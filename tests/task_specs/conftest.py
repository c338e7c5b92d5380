import pytest_asyncio

from exectax.environments.opening import Environments


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium():
    async with Environments() as environments:
        yield environments
