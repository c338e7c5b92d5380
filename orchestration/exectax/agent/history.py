"""What an agent has said and seen, kept short: only the latest page is shown whole."""

import re
from dataclasses import dataclass, field, replace

from exectax.records import Message

MAX_GIST_CHARS = 1_200
MAX_GISTS_CHARS = 2_400
_MARKUP = re.compile(r"^\s*- (?:\w+:? ?)?| ?\[[a-z]+(?:=[^\]]*)?\]:?")


@dataclass(frozen=True)
class _Entry:
    message: Message
    page: str = ""
    gist: tuple[str, ...] = ()
    """The words of a page that has been left, so that a fact can be carried from one page to the next."""
    remark: str = ""

    def rendered(self) -> Message:
        gist = f"The page showed: {' | '.join(self.gist)}" if self.gist else ""
        if not (extras := [text for text in (self.page, gist, self.remark) if text]):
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
        known = {words for entry in self._entries for words in entry.gist}
        self._entries = [replace(e, page="", gist=_gist(e.page, known)) if e.page else e for e in self._entries]
        if self._gists_chars() > MAX_GISTS_CHARS:
            # Forgetting half at once, not a little at each step, keeps the provider's prompt cache warm.
            for index, entry in enumerate(self._entries):
                if self._gists_chars() > MAX_GISTS_CHARS / 2:
                    self._entries[index] = replace(entry, gist=())

    def _gists_chars(self) -> int:
        return sum(len(words) for entry in self._entries for words in entry.gist)


def _gist(page: str, known: set[str]) -> tuple[str, ...]:
    lines = [_MARKUP.sub("", line).strip(' ":') for line in page.splitlines()]
    gist, room = [], MAX_GIST_CHARS
    for words in lines:
        if words and words not in known and len(words) <= room:
            gist.append(words)
            room -= len(words)
    return tuple(gist)
