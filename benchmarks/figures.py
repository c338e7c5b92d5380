"""A measured figure beside its target, and the table of them."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    measure: str
    target: str
    measured: str
    is_met: bool

    def row(self) -> str:
        return f"| {self.measure} | {self.target} | {self.measured} | {'met' if self.is_met else '**missed**'} |"


def table(figures: Iterable[Figure]) -> str:
    return "\n".join(["| measure | target | measured | |", "|---|---|---|---|", *(each.row() for each in figures)])
