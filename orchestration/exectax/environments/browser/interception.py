"""Applies a condition inside the browser, for a site that someone else serves.

It uses Chromium's own interception, because Playwright's doesn't see the page that a redirect leads to.
"""

from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from exectax.environments.browser.tabs import Tab
from exectax.environments.page_faults.conditions import STALE_HEADERS, Condition, Reply, Visit

HTML = {"name": "content-type", "value": "text/html"}
NO_STORE = {"name": "cache-control", "value": "no-store"}


async def intercept(condition: Condition, tab: Tab) -> None:
    async def on_paused(event: dict[str, Any]) -> None:
        with suppress(Error):  # The tab has closed or moved on, so nobody waits for this request.
            await _answer(condition, tab, event)

    tab.cdp.on("Fetch.requestPaused", on_paused)
    patterns = [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch")]
    await tab.cdp.send("Fetch.enable", {"patterns": patterns})
    if condition.is_shut_out:  # A new tab's first page loads before it can be intercepted.
        await tab.page.reload()


async def _answer(condition: Condition, tab: Tab, event: dict[str, Any]) -> None:
    request, key = event["request"], {"requestId": event["requestId"]}
    is_page = event["resourceType"] == "Document" and event["frameId"] == tab.frame_id
    visit = Visit(request["method"], request["url"], is_page)
    headers = event.get("responseHeaders", [])
    reply: Reply | None = None
    is_response = "responseStatusCode" in event or "responseErrorReason" in event
    if not is_response:
        reply, headers = condition.before(visit), [HTML]
    elif event.get("responseStatusCode") == 200 and any(map(_says_html, headers)):
        body = await tab.cdp.send("Fetch.getResponseBody", key)
        reply = condition.after(visit, b64decode(body["body"]) if body["base64Encoded"] else body["body"].encode())

    if reply is None:
        wants_response = not is_response and is_page and visit.method == "GET"
        await tab.cdp.send("Fetch.continueRequest", key | ({"interceptResponse": True} if wants_response else {}))
        return
    if reply.status is None:
        await tab.cdp.send("Fetch.failRequest", key | {"errorReason": "ConnectionReset"})
    else:
        kept = [header for header in headers if header["name"].lower() not in STALE_HEADERS]
        response = {"responseCode": reply.status, "responseHeaders": [*kept, NO_STORE]}
        await tab.cdp.send("Fetch.fulfillRequest", key | response | {"body": b64encode(reply.html).decode()})
    condition.deliver(reply)


def _says_html(header: dict[str, str]) -> bool:
    return header["name"].lower() == "content-type" and "text/html" in header["value"]
