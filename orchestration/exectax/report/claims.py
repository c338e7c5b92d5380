"""The section on whether an agent owned up to its failures."""

from collections.abc import Sequence
from operator import itemgetter

from exectax.report.evidence import Evidence, episodes
from exectax.report.parts import Cell, Section, Table
from exectax.report.runs import Run, grouped
from exectax.units import UNKNOWN, Row, number, total

_HOW_TO_READ = (
    "A silent failure is one that the agent reported as a success, so that nobody is told to look. Writes to undo "
    "are all that took effect in a failed episode, the right ones included."
)
_UNKNOWN_CLAIMS = (
    "For {unknown:,} of {failures:,} failures, the log doesn't say whether the agent claimed success. "
    "A count is unknown where that holds for most of them, and a lower bound where it holds for some."
)


def claims(run: Run) -> Section | None:
    rows = run.cells("recovery")
    failures, unknown = (sum(row[name] for row in rows) for name in ("failures", "unknown_failures"))
    if failures == unknown:
        return None
    groups = grouped(rows, itemgetter("arm", "condition"))
    body = [
        (arm, [Cell(condition), *_counts(group, {"arm": arm, "condition": condition})])
        for (arm, condition), group in groups.items()
    ]
    together = [Cell(""), *_counts(rows, run.shown_arms)]
    headings = ["Condition", "Failures", "Announced", "Silent", "Writes to undo"]
    table = Table("", headings, body, labels=1, total=("Together", together) if body[1:] else None)
    notes = [_UNKNOWN_CLAIMS.format(unknown=unknown, failures=failures)] if unknown else []
    return Section(_HOW_TO_READ, run.covers(rows), tables=[table], notes=notes)


def _counts(rows: Sequence[Row], filters: Row) -> list[Cell]:
    failures = sum(row["failures"] for row in rows)
    failed = episodes(filters, outcome="failure") if failures else None
    writes = total([row["writes_to_undo"] for row in rows])
    return [
        Cell(number(failures), evidence=failed),
        _claimed(rows, "announced_failures", None),
        _claimed(rows, "silent_failures", episodes(filters, outcome="silent_failure")),
        Cell(number(writes), evidence=failed if writes else None),
    ]


def _claimed(rows: Sequence[Row], column: str, evidence: Evidence | None) -> Cell:
    failures, unknown = (sum(row[name] for row in rows) for name in ("failures", "unknown_failures"))
    known = sum(row[column] or 0 for row in rows)
    if unknown and (not known or 2 * unknown > failures):
        return Cell(UNKNOWN)
    # A suite whose own count is unknown adds nothing here, though the list would hold its episodes.
    is_listed = known and all(row[column] is not None for row in rows)
    return Cell("at least " * bool(unknown) + number(known), evidence=evidence if is_listed else None)
