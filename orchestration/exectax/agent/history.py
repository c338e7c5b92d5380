"""What an agent has said and seen, kept short: only the latest page is shown whole."""

from dataclasses import dataclass, field, replace

from exectax.records import Message

MAX_GISTS_CHARS = 8_000
"""Room for the longest bundled task twice over, as a detour or a fault can demand."""


@dataclass(frozen=True)
class _Entry:
    message: Message
    page: str = ""
    """Empty once it is forgotten."""
    gist: str = ""
    """Stands in for a page that has been left, so that a fact can be carried from one page to the next."""
    remark: str = ""

    def rendered(self) -> Message:
        page = f"The page showed: {self.gist}" if self.gist else self.page
        if not (extras := [text for text in (page, self.remark) if text]):
            return self.message
        return self.message | {"content": "\n".join(filter(None, [self.message["content"], *extras]))}


@dataclass
class History:
    _entries: list[_Entry] = field(default_factory=list)

    def messages(self) -> list[Message]:
        return [entry.rendered() for entry in self._entries]

    def copy(self) -> "History":
        return History(list(self._entries))

    def add(self, messages: list[Message], page: str = "") -> None:
        """`page` is what the browser shows after the last of these messages."""
        if page:
            self._leave_page()
        self._entries += [*map(_Entry, messages[:-1]), _Entry(messages[-1], page)]

    def remark(self, text: str) -> None:
        """Joins the last message, since some chat templates refuse two from the user in a row."""
        last = self._entries[-1]
        self._entries[-1] = replace(last, remark=f"{last.remark}\n{text}".strip())

    def _leave_page(self) -> None:
        self._write_gists()
        if self._gists_chars() > MAX_GISTS_CHARS:
            # Forgetting half at once, not a little at each step, keeps the provider's prompt cache warm.
            for index in [index for index, entry in enumerate(self._entries) if entry.page][:-1]:
                if self._gists_chars() > MAX_GISTS_CHARS / 2:
                    self._entries[index] = replace(self._entries[index], page="", gist="")
                    self._write_gists()

    def _write_gists(self) -> None:
        """Only a page's own last view stands in for a line: that two orders are both "Shipped" is two facts."""
        last_views: dict[str, set[str]] = {}
        for index, entry in enumerate(self._entries):
            if entry.page:
                address, *lines = entry.page.splitlines()
                news = [line for line in lines if line not in last_views.get(address, ())]
                self._entries[index] = replace(entry, gist=" | ".join([address, *news]))
                last_views[address] = set(lines)

    def _gists_chars(self) -> int:
        return sum(len(entry.gist) for entry in self._entries)
