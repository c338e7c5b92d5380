"""Forms of one page or several, validated on the server.

A page carries the earlier pages' answers as hidden fields, so a half-filled form is stored nowhere. Only the last
submission is a POST, and it is validated from the first page again.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from .site import Visit


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    options: Sequence[str] = ()
    pattern: str = r".{1,80}"
    hint: str = ""
    default: str = ""
    type: str = "text"
    rule: Callable[[Visit], str | None] = lambda visit: None
    """Says what is wrong with a well-formed value. It may rely on the fields before it being valid."""

    def problem(self, visit: Visit) -> str | None:
        value = visit[self.name]
        if value in self.options if self.options else re.fullmatch(self.pattern, value, re.ASCII):
            return self.rule(visit)
        return f"{self.label} is not valid. {self.hint}" if value else f"{self.label} is required."


def date_field(name: str, label: str) -> Field:
    def on_the_calendar(visit: Visit) -> str | None:
        try:
            date.fromisoformat(visit[name])
        except ValueError:
            return f"{label} is not on the calendar."
        return None

    return Field(name, label, pattern=r"\d{4}-\d\d-\d\d", hint="Write it as YYYY-MM-DD.", rule=on_the_calendar)


def count_field(name: str, label: str, most: int, default: str = "") -> Field:
    def in_range(visit: Visit) -> str | None:
        return None if 1 <= int(visit[name]) <= most else f"{label} must be from 1 to {most}."

    return Field(name, label, pattern=r"\d{1,6}", hint="A whole number.", default=default, rule=in_range)


class Form:
    """Where a visit has got to in a form. One with several pages ends with a page for review."""

    def __init__(self, visit: Visit, button: str, *pages: Sequence[Field]) -> None:
        self.visit = visit
        self.button = button
        self.steps = [*pages, []] if len(pages) > 1 else list(pages)
        self.step, self.problem = self._progress()

    def _progress(self) -> tuple[int, str | None]:
        last = len(self.steps) - 1
        asked = next((step for step in range(last + 1) if str(step) == self.visit["step"]), 0)
        for step, fields in enumerate(self.steps if self.visit.is_post else self.steps[:asked]):
            for field in fields:
                if problem := field.problem(self.visit):
                    return step, problem
        return (last if self.visit.is_post else asked), None

    @property
    def is_accepted(self) -> bool:
        return self.visit.is_post and not self.problem

    @property
    def status(self) -> int:
        return 422 if self.problem else 200

    @property
    def answered(self) -> list[Field]:
        return [field for fields in self.steps[: self.step] for field in fields]

    def value(self, field: Field) -> str:
        return self.visit[field.name] if field.name in self.visit.values else field.default
