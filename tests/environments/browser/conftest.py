import pytest_asyncio

from exectax.environments.browser.process import Browser


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with Browser() as browser:
        yield browser
