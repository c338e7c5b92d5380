"""Reads one row of a table of results."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from exectax.errors import InputError
from exectax.specs import cells

_UNKNOWN = {"", "na", "n/a", "<na>", "nan", "null", "none", "-"}
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "pass", "passed", "success", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "f", "no", "n", "fail", "failed", "failure", "falsch", "faux", "falso"), False),
}
_SUMMARY = {"total", "totals", "grand total", "sum", "average", "mean"}
_ZERO_OR_ONE = re.compile(r"[01]([.,]0+)?")
_LARGEST = 10**9
_DECIMALS = re.compile(r"\D*(?:0|\d+(?![.,]\d{3}\b))([.,])\d+\D*")


class Row(NamedTuple):
    arm: str
    task_id: str
    suite: str | None = None
    trial: int | None = None
    family: str | None = None
    is_success: bool | None = None
    cost_usd: float | None = None
    calls: int | None = None
    duration_s: float | None = None


@dataclass(frozen=True)
class Notation:
    separator: str
    decimal_mark: str | None
    """The one that the table's amounts show beyond doubt, as 0,25 does and 1,250 doesn't."""

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, str]], separator: str) -> "Notation":
        amounts = (row.get(name, "") for row in rows for name in ("cost_usd", "duration_s"))
        marks = {found[1] for cell in amounts if (found := _DECIMALS.fullmatch(cell))}
        return cls(separator, marks.pop() if len(marks) == 1 else None)

    def number(self, cell: str) -> Decimal:
        if self.decimal_mark:
            thousands_mark = "," if self.decimal_mark == "." else "."
            cell = re.sub(rf"^(\D*[1-9]\d{{0,2}})[{thousands_mark}](\d{{3}}\D*)$", r"\1\2", cell)
            cell = re.sub(rf"(?<=\d[{self.decimal_mark}]\d{{3}})\b", "0", cell)
        return cells.amount(cell, self.separator)


def is_summary(row: Mapping[str, str]) -> bool:
    """Whether the row sums up others. Raises InputError if it could as well be a task with a name such as `sum`."""
    arm, task, grade = (row.get(name, "").lower().rstrip(":") for name in ("arm", "task_id", "is_success"))
    if task not in _SUMMARY:
        return arm in _SUMMARY and not task
    if arm and _ZERO_OR_ONE.fullmatch(grade):
        raise InputError(
            f"is {row['task_id']!r} a task, or a summary of other rows? "
            "Give a task true or false as its is_success, or remove the summary."
        )
    return not (arm and grade in _TRUTHS)


def read_row(row: Mapping[str, str], notation: Notation) -> Row:
    """Raises InputError, which names the column."""
    values: dict[str, Any] = {}
    for name in Row._fields:
        cell = unicodedata.normalize("NFC", row.get(name, ""))
        try:
            cells.refuse_damage(cell)
            if name in ("arm", "task_id"):
                if not cell:
                    raise InputError("this cell is empty.")
                values[name] = cell
            elif cell.lower() not in _UNKNOWN:
                values[name] = _value(name, cell, notation)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return Row(**values)


def _value(name: str, cell: str, notation: Notation) -> str | bool | int | float:
    if name in ("suite", "family"):
        return cell
    if name == "is_success":
        return _truth(cell)
    if re.search(r"[^\d\s.,'\u2019eE()+\u2212-]", re.sub(r"US\$|USD|\$", "", cell) if name == "cost_usd" else cell):
        raise InputError(f"expected {'US dollars' if name == 'cost_usd' else 'a plain number, with no unit'}.")
    if name == "calls" and re.fullmatch(r"[1-9]\d{0,2}[.,](?!000)\d{3}", cell):  # a count has no decimals
        return int(re.sub("[.,]", "", cell))
    number = notation.number(cell)
    if not 0 <= number <= _LARGEST:
        raise InputError(f"must be from 0 to {_LARGEST:,}.")
    if name in ("cost_usd", "duration_s"):
        return abs(float(number))
    if number % 1:
        raise InputError("expected a whole number.")
    return int(number)


def _truth(cell: str) -> bool:
    if _ZERO_OR_ONE.fullmatch(cell):
        return cell.startswith("1")
    if cell.lower() not in _TRUTHS:
        raise InputError("write true or false, yes or no, or 1 or 0. Leave it empty if the episode has no grade.")
    return _TRUTHS[cell.lower()]
