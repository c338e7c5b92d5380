"""Helpers for drawing a site's records from a seed."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Record = dict[str, Any]
State = dict[str, Record]
"""Tables by name, each keyed by id, so that a task can name `orders.1042.status`."""

PAGE_SIZE = 8
TODAY = "2031-06-02"
COMPANIES = [
    "Alder Freight",
    "Basalt Labs",
    "Cobalt Print",
    "Dune Textiles",
    "Ember Foods",
    "Fjord Marine",
    "Garnet Tools",
    "Heath Energy",
]


def ids(rng: Random, count: int) -> list[str]:
    """Ascending four-digit numbers with gaps, so that none can be worked out from another."""
    first = rng.randrange(3000, 9000)
    return [str(number) for number in sorted(rng.sample(range(first, first + 10 * count), count))]


def days(rng: Random, count: int) -> list[str]:
    """Ascending dates, no two the same."""
    return [days_after("2031-01-01", offset) for offset in sorted(rng.sample(range(3 * count), count))]


def amounts(rng: Random, count: int, low: int, high: int) -> list[float]:
    """Sums of money, no two the same, so that "cheapest" and "largest" never tie."""
    return [cents / 100 for cents in rng.sample(range(100 * low, 100 * high), count)]


def dealt(rng: Random, values: Sequence[T], count: int) -> list[T]:
    """The values in equal shares, shuffled: unlike independent draws, every seed has some of each."""
    return rng.sample([values[index % len(values)] for index in range(count)], count)


def dealt_by_page(rng: Random, values: Sequence[T], pages: int) -> list[T]:
    """So that each page of a list has every value."""
    return [value for _ in range(pages) for value in dealt(rng, values, PAGE_SIZE)]


def code(rng: Random, prefix: str) -> str:
    return f"{prefix}-{rng.randrange(100_000, 1_000_000)}"


def days_after(day: str, offset: int) -> str:
    return (date.fromisoformat(day) + timedelta(days=offset)).isoformat()


def table(records: Sequence[Record]) -> Record:
    return {record["id"]: record for record in records}


def next_id(records: Record) -> str:
    return str(max(map(int, records)) + 1)


def where(records: Sequence[Record], **wanted: object) -> list[Record]:
    return [record for record in records if all(record[name] == value for name, value in wanted.items())]
