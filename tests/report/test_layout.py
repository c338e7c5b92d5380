"""The report of a crowded run, measured in Chromium."""

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from exectax.environments.browser.chromium import find_chromium
from exectax.release.latest import open_latest
from exectax.report.page import report_page
from exectax.report.runs import read_runs
from tests.report.crowded import ARMS, CROWDED, TASKS, write_crowded

pytestmark = pytest.mark.asyncio(loop_scope="module")

_CUT_OFF = """all => all.filter(cell => cell.checkVisibility()).filter(cell => {
    const box = cell.getBoundingClientRect();
    return box.left < 0 || box.right > document.body.getBoundingClientRect().right
        || cell.scrollWidth > cell.clientWidth + 1;
}).map(cell => cell.innerText)"""


def scenario(home):
    write_crowded(home)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def page(published):
    with open_latest(published.home) as release:
        html = report_page(read_runs(release, CROWDED), "release-1")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        page = await browser.new_page(offline=True)
        await page.set_content(html)
        await page.locator(".mode").evaluate_all("all => all.forEach(details => details.open = true)")
        yield page
        await browser.close()


@pytest.mark.parametrize("width", [390, 700, 1000, 1280])
async def test_no_column_is_hidden_or_cut_off(page, width):
    await page.set_viewport_size({"width": width, "height": 800})

    assert await page.locator("td").count() == await page.locator("td:visible").count() > 300
    assert await page.locator("th, td").evaluate_all(_CUT_OFF) == []


async def test_long_names_that_differ_in_one_character_are_shown_whole(page):
    await page.set_viewport_size({"width": 390, "height": 800})

    assert set(await page.locator(".grid tbody bdi").all_inner_texts()) == {*TASKS, "ping"}
    assert set(await page.locator(".arm bdi").all_text_contents()) == {*ARMS, "cut-off"}
    assert await page.locator(".grid .legend bdi:visible").count() == len(ARMS)


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_nine_arms_have_nine_colours(page, scheme):
    await page.emulate_media(color_scheme=scheme)
    markers = page.locator(".scorecard .arm i")

    assert len(set(await markers.evaluate_all("all => all.map(i => getComputedStyle(i).backgroundColor)"))) == 9
