"""Search, filters and paging for a list of records."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from urllib.parse import urlencode

from .records import PAGE_SIZE, Record, where
from .site import Visit


@dataclass(frozen=True)
class Listing:
    visit: Visit
    matches: Sequence[Record]

    @property
    def pages(self) -> int:
        return max(1, ceil(len(self.matches) / PAGE_SIZE))

    @property
    def page(self) -> int:
        return next((page for page in range(1, self.pages + 1) if str(page) == self.visit["page"]), 1)

    @property
    def rows(self) -> Sequence[Record]:
        return self.matches[(self.page - 1) * PAGE_SIZE : self.page * PAGE_SIZE]

    def url(self, page: int) -> str:
        query = {name: value for name, value in self.visit.values.items() if value}
        return f"{self.visit.path}?{urlencode(query | {'page': str(page)})}"


def listed(visit: Visit, records: Sequence[Record], search: Sequence[str] = (), filters: Sequence[str] = ()) -> Listing:
    """The records that have each word of the query `q` in a `search` field, and the chosen value of each filter."""
    words = visit["q"].casefold().split() if search else []

    def has_words(record: Record) -> bool:
        text = " ".join(record[name] for name in search).casefold()
        return all(word in text for word in words)

    chosen = where(records, **{name: visit[name] for name in filters if visit[name]})
    return Listing(visit, [record for record in chosen if has_words(record)])
