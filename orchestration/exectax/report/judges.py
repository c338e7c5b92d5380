"""The section on how each judge grades each arm, and whether it favours its own model."""

from operator import itemgetter

from exectax.report.evidence import SCORED, episodes
from exectax.report.formats import counted, listed, short
from exectax.report.parts import Cell, Section, Table
from exectax.report.runs import Run, grouped
from exectax.units import Row, change, percent

_LIFT = "own_model_lift"
_AGREEMENTS = {
    "agreement_with_judges": ("Agrees with other judges", None),
    "agreement_with_code": ("With code", "code_checked_episodes"),
    "agreement_with_reviews": ("With reviews", "reviewed_episodes"),
}
"""Each column's heading, and the column that counts its episodes."""
_HOW_TO_READ = (
    "The first judge decides. A judge's lift is how much further its own model's arms lead in its verdicts than in the "
    "other judges', so passing more of every arm's episodes is no lift."
)


def judges(run: Run) -> Section | None:
    """None for a lone judge with nothing to be compared with, whose pass rate the scorecard implies."""
    rows = _rows(run)
    by_judge = grouped(rows, itemgetter("judge"))
    columns = [name for name in _AGREEMENTS if any(row[name] is not None for row in rows)]
    if not columns and len(by_judge) < 2:
        return None
    headings = ["Pass rate", *(_AGREEMENTS[name][0] for name in columns)]
    tables = [
        Table(_name(own[0]), headings, [(row["arm"], _cells(row, columns)) for row in own]) for own in by_judge.values()
    ]
    staked = list({row["judge"]: row for row in rows if row["is_own_model"]}.values())
    if staked:
        lifts = [(_name(row), _lift_cells(row)) for row in staked]
        tables.insert(0, Table("The lift that a judge gives its own model", ["Lift", "Bias"], lifts, first="Judge"))
    covers = "Covers the episodes that were put to the judges, with all suites and conditions pooled."
    return Section(_HOW_TO_READ, covers, tables=tables, notes=_notes(staked, by_judge))


def favoured_by_deciding_judge(run: Run) -> list[Row]:
    return [row for row in _rows(run) if row["is_deciding"] and row["is_bias_shown"]]


def _rows(run: Run) -> list[Row]:
    query = """
        from judges where run_id = $run and list_contains($arms, arm)
        order by is_deciding desc, judge, list_position($arms, arm)
    """
    return run.select(query, arms=run.fit_arms) if run.has_mart("judges") else []


def _name(row: Row) -> str:
    return short(row["judge"]) + ", which decides" * bool(row["is_deciding"])


def _cells(row: Row, columns: list[str]) -> list[Cell]:
    passes = f"{row['passes']:,} of {row['episodes'] - row['unknown_verdicts']:,}"
    cells = [
        Cell(percent(row["pass_rate"]), passes + ", its own model" * row["is_own_model"], episodes(row, outcome=SCORED))
    ]
    for name in columns:
        count = _AGREEMENTS[name][1]
        cells.append(Cell(percent(row[name]), counted(row[count], "episode") if count else ""))
    return cells


def _lift_cells(row: Row) -> list[Cell]:
    low, high = (change(_LIFT, row[f"{_LIFT}_ci_{end}"]) for end in ("low", "high"))
    lift = change(_LIFT, row[_LIFT])
    if row["is_bias_shown"] is None:
        return [Cell(lift, "no interval" * (row[_LIFT] is not None)), Cell("can't tell")]
    return [Cell(lift, f"{low} to {high}"), Cell("shown", shade=0) if row["is_bias_shown"] else Cell("not shown")]


def _notes(staked: list[Row], by_judge: dict[str, list[Row]]) -> list[str]:
    notes = [
        f"{short(row['judge'])} is shown to favour its own model. "
        + ("It decides the grades: put another judge first, and regrade." if row["is_deciding"] else "It decides none.")
        for row in staked
        if row["is_bias_shown"]
    ]
    if unmeasured := [row["judge"] for row in staked if row[_LIFT] is None]:
        notes.append(f"The lift of {listed(unmeasured)} needs another judge's verdicts on an arm of neither's model.")
    for judge, rows in by_judge.items():
        if unknown := sum(row["unknown_verdicts"] for row in rows):
            asked = counted(sum(row["episodes"] for row in rows), "episode")
            notes.append(f"{short(judge)} gave no verdict on {unknown:,} of {asked}. A regrade asks it again.")
    return notes
