"""The section on how bad the failures were, by the severities and losses that the tasks state."""

from collections.abc import Sequence
from operator import itemgetter
from typing import get_args

from exectax.records import Severity
from exectax.report.evidence import episodes
from exectax.report.parts import Cell, Section, Table
from exectax.report.runs import Run, grouped
from exectax.units import Row, dollars, number

_WORST_FIRST = get_args(Severity)[::-1]
_HOW_TO_READ = (
    "Failures by the worst severity that their task, or a forbidden check that held, states, and the losses stated "
    "there. The loss leaves out the failures that have no stated loss."
)


def stakes(run: Run) -> Section | None:
    rows = run.cells("recovery")
    stated = ["loss_usd", *(f"{name}_failures" for name in _WORST_FIRST)]
    if not any(row.get(column) for row in rows for column in stated):  # an older release lacks these columns
        return None
    groups = grouped(rows, itemgetter("arm", "condition"))
    body = [(arm, [Cell(condition), *_figures(group)]) for (arm, condition), group in groups.items()]
    headings = ["Condition", "Failures", *map(str.capitalize, _WORST_FIRST), "Loss", "No stated loss"]
    return Section(_HOW_TO_READ, run.covers(rows), tables=[Table("", headings, body, labels=1)])


def stated_loss(rows: Sequence[Row]) -> float | None:
    stated = [row["loss_usd"] for row in rows if row.get("loss_usd") is not None]
    return sum(stated) if stated else None


def _figures(rows: Sequence[Row]) -> list[Cell]:
    def count(column: str) -> str:
        known = [row[column] for row in rows if row[column] is not None]
        return number(sum(known) if known else None)

    failed = episodes({name: rows[0][name] for name in ("arm", "condition")}, outcome="failure")
    return [
        Cell(count("failures"), evidence=failed if any(row["failures"] for row in rows) else None),
        *(Cell(count(f"{name}_failures")) for name in _WORST_FIRST),
        Cell(dollars(stated_loss(rows))),
        Cell(count("unpriced_failures")),
    ]
