import pytest

from exectax.environments.browser.hosts import Hosts
from exectax.loopback import serve
from tests.support.pages import Pages, visit

in_the_browser = pytest.mark.asyncio(loop_scope="module")


def recording(requests):
    site = Pages({"/": "Elsewhere"})

    async def app(scope, receive, send):
        if scope["type"] != "lifespan":
            requests.append(scope["path"])
        await site.app(scope, receive, send)

    return app


def reaching_for(other):
    html = f"""<img src="{other}/image"><iframe src="{other}/frame"></iframe>
        <a href="{other}/">Link</a> <a href="/?to={other}/">Redirect</a> <a href="{other}/" target="_blank">Tab</a>
        <button onclick="new WebSocket('{other.replace("http", "ws")}/socket').onclose = () => fetch('{other}/fetch')
            .catch(() => this.textContent = 'Tried'); setTimeout(() => 0, 1000)">Script</button>"""
    return {"/": html}


@in_the_browser
async def test_no_request_reaches_a_host_that_the_task_does_not_allow(browser):
    requests = []
    async with serve(recording(requests)) as other, visit(browser, reaching_for(other)) as hand:
        for link in ("Link", "Redirect", "Tab"):
            seen = await hand.do("click", f'link "{link}"')
            assert "was not opened" in seen.text
            assert (seen.is_error, seen.is_transient) == (True, False)
            assert seen.page.startswith("Page: /\n")
        await hand.do("click", 'button "Script"')
        while "Tried" not in hand.seen.page:
            await hand.do("press", key="Shift")
        for url in (other, f"file://{__file__}", "chrome://version", "view-source:/", "javascript:0", "data:,x", "//["):
            assert "are allowed" in (await hand.do("goto", url=url)).text
    assert requests == []


@in_the_browser
@pytest.mark.parametrize("pattern", ["{host}", "*"])
async def test_an_allowed_host_is_reached(browser, pattern):
    requests = []
    async with serve(recording(requests)) as other:
        allowed = [pattern.format(host=other.removeprefix("http://"))]
        async with visit(browser, reaching_for(other), allowed_hosts=allowed) as hand:
            await hand.do("click", 'button "Script"')
            while "Tried" not in hand.seen.page:
                await hand.do("press", key="Shift")
            assert (await hand.do("click", 'link "Redirect"')).page == f"Page: {other}/\nElsewhere"
            assert (await hand.do("goto", url=f"file://{__file__}")).is_error
    assert {"/image", "/frame", "/socket", "/fetch"} <= set(requests)


@pytest.mark.parametrize(
    ("url", "is_allowed"),
    [
        ("https://SHOP.example.com/a", True),
        ("https://shop.example.com:8443/", False),
        ("https://a.cdn.example.com:8443/", True),
        ("https://cdn.example.com/", False),
        ("https://shop.example.com@other.example/", False),
        ("https://shop.example.com.other.example/", False),
        ("ftp://shop.example.com/", False),
    ],
)
def test_hosts_match_whole_names(url, is_allowed):
    assert Hosts("http://shop.example.com/", ["*.cdn.example.com"]).allow(url) == is_allowed
