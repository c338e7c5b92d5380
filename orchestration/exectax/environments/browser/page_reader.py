"""Reads the current tab once it has stopped changing."""

import asyncio
import re
import time
from urllib.parse import urlsplit

from playwright.async_api import Error

from exectax.environments.browser.downloads import File, read_download
from exectax.environments.browser.frames import read_page
from exectax.environments.browser.outline import Line, Outline, has_gap
from exectax.environments.browser.refs import Refs
from exectax.environments.browser.tabs import Tab, Tabs
from exectax.environments.browser.tree import Content, Document, Node, descendants, text_for_graders
from exectax.environments.browser.view import SCREEN_HEIGHT, View, in_parts

MAX_READS = 6
"""The most reads of a page. One that is still changing is then shown as it is."""
PARSING_POLL_S = 0.5
RELOAD = Node("button", [], id="reload", name="Reload", is_control=True)
"""The button shown in place of Chromium's own error page, which differs from one build to the next."""


class PageHung(Exception):
    pass


class Reader:
    def __init__(
        self, tabs: Tabs, origin: str | None, timeout_s: float, view_chars: int, shows_addresses: bool
    ) -> None:
        self.view = View()
        self.refs = Refs()
        self.typed: set[str] = set()
        """All that the agent has typed."""
        self._tabs = tabs
        self._timeout_s = timeout_s
        self._view_chars = view_chars
        self._shows_addresses = shows_addresses
        self._files: list[File] = []
        """The page's latest downloads, which are shown until it is left."""
        port = urlsplit(origin).port if origin else None
        self._origin = port and re.compile(rf"(http(://|%3A%2F%2F))?127\.0\.0\.1(:|%3A){port}")

    def without_origin(self, text: str) -> str:
        """The text without a served site's origin. Its port differs in each episode, and observations must not."""
        return self._origin.sub("", text) if self._origin else text

    async def look(self) -> View:
        """Reads the page into `view`, which stays at the same part of the same page, or moves to a new download."""
        url, document = await self._settled()
        is_same_page = (document.id, self.without_origin(url)) == (self.view.document, self.view.url)
        files = [await read_download(download, self._timeout_s) for download in await self._tabs.take_downloads()]
        self._tabs.effects.notes += [file.note for file in files]
        self._files = files or (self._files if is_same_page else [])
        view = self._view_of(url, document)
        view.part = min(self.view.part, len(view.parts) - 1) if is_same_page else 0
        if heading := next((file.lines[0] for file in files if file.lines), None):
            view.part = max(at for at, part in enumerate(view.parts) if any(line.text == heading for line in part))
        self.view = view
        return view

    async def _settled(self) -> tuple[str, Document]:
        for reads_left in reversed(range(MAX_READS)):
            await self._tabs.settle()
            try:
                async with asyncio.timeout(self._timeout_s):
                    read = await self._read(self._tabs.current, is_last_read=not reads_left)
            except TimeoutError:
                if self._tabs.is_waiting_for_server():
                    raise
                raise PageHung from None
            except Error:  # The page went away while it was being read.
                if not reads_left:
                    raise
            else:
                if read:
                    return read
        raise PageHung

    async def _read(self, tab: Tab, is_last_read: bool) -> tuple[str, Document] | None:
        """The tab's address and content, or None if the page began to change while it was read."""
        events = self._tabs.events
        deadline = time.monotonic() + self._timeout_s / 2
        # Half a page looks whole to the agent, so a slow server or machine is given longer than an image is.
        while (document := await read_page(tab, self._tabs.is_posted())).is_partial and time.monotonic() < deadline:
            if self._tabs.has_failed_to_load():
                break  # The rest of the page will never come.
            await asyncio.sleep(PARSING_POLL_S)
        self._tabs.effects.expects_download |= document.starts_download
        if not (is_last_read or (self._tabs.is_settled() and events == self._tabs.events)):
            return None
        if not self._tabs.has_failed_to_load():
            return tab.page.url, document
        history = await tab.cdp.send("Page.getNavigationHistory")
        url = history["entries"][history["currentIndex"]]["url"]
        return url, Document(nodes=["The page did not load.", RELOAD], own_nodes=[])

    def _view_of(self, url: str, document: Document) -> View:
        nodes = list(descendants(document.nodes))
        # Nothing behind a modal dialog can be used.
        shown: Content = [node for node in nodes if node.is_modal] or document.nodes
        controls = self.refs.assign(url, shown)
        root = Node("generic", list(shown))
        lines = Outline(controls, url, self._shows_addresses).lines(root)
        seen_to = document.scrolled_to + SCREEN_HEIGHT
        draws_late = self.view.has_more_to_draw and document.id == self.view.document and seen_to < document.height
        has_more_to_draw = draws_late or has_gap(lines, seen_to, document.height, 1.5 * SCREEN_HEIGHT)
        lines += [Line(text, root) for file in self._files for text in file.lines]
        text = text_for_graders(document.nodes if document.own_nodes is None else document.own_nodes, self.typed)
        return View(
            url=self.without_origin(url),
            title=self.without_origin(document.title),
            text=self.without_origin("\n".join([text, *(file.text for file in self._files)])),
            parts=in_parts([Line(self.without_origin(line.text), line.node) for line in lines], self._view_chars),
            controls=controls,
            document=document.id,
            height=document.height,
            is_loading=document.is_busy or self._tabs.has_open_requests() or any(node.is_busy for node in nodes),
            has_more_to_draw=has_more_to_draw and shown is document.nodes,
        )
