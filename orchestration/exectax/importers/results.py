"""The plain Results format: a table with a row for each episode, as CSV or JSON Lines."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from exectax.errors import InputError
from exectax.importers import csv_rows
from exectax.importers.log_file import LogFile, Place
from exectax.importers.result_cells import Notation, Row, is_summary, read_row
from exectax.importers.shapes import milliseconds
from exectax.importers.transcript import Agent, Source, Transcript, as_name, task_of
from exectax.records import digest
from exectax.specs.limits import MAX_EPISODES, MAX_TABLE_BYTES
from exectax.specs.tables import column_name, parse_table

FORMAT = "results"
_REQUIRED = ("arm", "task_id", "is_success")
_ALIASES = {
    "model": "arm",
    "task": "task_id",
    "instance_id": "task_id",
    "success": "is_success",
    "resolved": "is_success",
    "passed": "is_success",
}

Cells = dict[str, str]


def chosen_columns(options: Iterable[str]) -> dict[str, str]:
    """The column that each heading stands for, from options such as `family=repo`."""
    chosen: dict[str, str] = {}
    for option in options:
        name, _, heading = (column_name(part, {}) for part in option.partition("="))
        if name not in Row._fields or not heading:
            raise InputError(
                f"--column takes NAME=HEADING, such as family=repo. The names are: {_listed(Row._fields)}."
            )
        if heading in chosen or name in chosen.values():
            raise InputError(f"--column {option}: give each name and each heading only once.")
        chosen[heading] = name
    return chosen


def recognizes(log: LogFile) -> bool:
    return _headings(log, most_missing=0) is not None


def refuse_other_table(log: LogFile) -> None:
    """Raises InputError, with what is missing, if the file is a table that no importer knows."""
    for most_missing in range(1, 2 if log.sample else len(_REQUIRED) + 1):
        if found := _headings(log, most_missing):
            place, headings = found
            missing = _missing(log, headings)
            advice = f"Say which it is with --column {missing[0]}=HEADING{', or pass --arm' * ('arm' in missing)}."
            raise InputError(
                f"{place}: a table of results needs the column {' and '.join(map(repr, missing))}. "
                f"This one has: {_listed(headings)}. {advice}"
            )


def read(logs: Sequence[LogFile]) -> Iterator[Source]:
    for log in logs:
        notes: list[str] = []
        rows = _rows(log, notes)
        _refuse_contradictions(rows)
        rows_alone = [row for _, row in rows]
        yield Source(FORMAT, log.path, _transcripts(rows_alone), notes=notes + _uneven(rows_alone), logs=[log])


def _headings(log: LogFile, most_missing: int) -> tuple[Place, list[str]] | None:
    def is_header(headings: list[str]) -> bool:
        return sum(map(bool, headings)) > 1 and len(_missing(log, headings)) <= most_missing

    if log.sample:
        keys = list(dict.fromkeys(key for record in log.sample for key in record))
        return (Place(log.path, None), keys) if is_header(keys) else None
    header = csv_rows.find_header(log, is_header)
    return (Place(log.path, header.line), header.columns) if header else None


def _missing(log: LogFile, headings: Iterable[str]) -> list[str]:
    given = {column_name(heading, _meanings(log)) for heading in headings} | ({"arm"} if log.arm else set())
    return [name for name in _REQUIRED if name not in given]


def _meanings(log: LogFile) -> dict[str, str]:
    return _ALIASES | dict(log.columns)


def _rows(log: LogFile, notes: list[str]) -> list[tuple[Place, Row]]:
    columns, written, separator = _json_table(log) if log.sample else _csv_table(log)
    headings = _heading_of_each(log, columns)
    if renamed := [f"{heading} as {name}" for name, heading in headings.items() if heading != name]:
        notes.append(f"Read {', '.join(renamed)}.")
    if ignored := [each for each in columns if each not in headings.values()]:
        advice = "" if "family" in headings else " If one groups similar tasks, pass --column family=HEADING."
        notes.append(f"Ignored columns: {_listed(ignored)}.{advice}")
    named = [(place, {name: row.get(each, "") for name, each in headings.items()}) for place, row in written]
    notation = Notation.of((row for _, row in named), separator)
    given = {"arm": log.arm} if log.arm and "arm" not in headings else {}
    rows = []
    for place, row in named:
        try:
            if is_summary(row | given):
                notes.append(f"Left out line {place.line}, which sums up other rows.")
            else:
                rows.append((place, read_row(row | given, notation)))
        except InputError as error:
            log.damage.report(InputError(f"{place}: {error}"))
    return rows


def _csv_table(log: LogFile) -> tuple[list[str], list[tuple[Place, Cells]], str]:
    _, headings = _headings(log, most_missing=0) or (None, [])
    key = next(name for each in headings if _meanings(log).get(name := column_name(each, {}), name) == "task_id")
    table = parse_table(csv_rows.whole_text(log, MAX_TABLE_BYTES), log.path, key, {}, MAX_EPISODES)
    return table.columns, [(Place(log.path, line), row) for line, row in table.rows.items()], table.separator


def _json_table(log: LogFile) -> tuple[list[str], list[tuple[Place, Cells]], str]:
    meanings = _meanings(log)
    rows = list(log.records(lambda record, place: (place, _as_cells(record, meanings))))
    return list(dict.fromkeys(name for _, row in rows for name in row)), rows, ","


def _as_cells(record: Any, meanings: Mapping[str, str]) -> Cells:
    if not isinstance(record, dict):
        raise ValueError("not an object")
    row = {}
    for key, value in record.items():
        name = column_name(key, {})
        if name in row:
            raise ValueError(f"two fields mean '{name}'")
        if meanings.get(name, name) not in Row._fields or value is None:
            row[name] = ""
        elif isinstance(value, dict | list) and name in Row._fields:
            raise ValueError(f"{name}: expected one value")
        elif isinstance(value, float) and value.is_integer():  # pandas writes an id of 2 as 2.0
            row[name] = str(int(value))
        else:
            row[name] = (value if isinstance(value, str) else json.dumps(value)).strip()
    return row


def _heading_of_each(log: LogFile, columns: Collection[str]) -> dict[str, str]:
    """For each column that the table has: the heading that the user chose, else its own name, else an alias."""
    if absent := [heading for heading in log.columns if heading not in columns]:
        raise InputError(f"{log.path}: --column names {_listed(absent)}, but the table has: {_listed(columns)}.")
    headings = {name: heading for heading, name in log.columns.items()}
    free = [each for each in columns if each not in log.columns]
    for name in Row._fields:
        found = [name] if name in free else [each for each in free if _ALIASES.get(each) == name]
        if found and name not in headings:
            if len(found) > 1:
                problem = f"{log.path}: the columns {' and '.join(found)} could each be '{name}'."
                raise InputError(f"{problem} Choose one with --column {name}=HEADING.")
            headings[name] = found[0]
    return headings


def _refuse_contradictions(rows: Iterable[tuple[Place, Row]]) -> None:
    episodes: dict[tuple[object, ...], Place] = {}
    families: dict[tuple[str, str], tuple[str, Place]] = {}
    spellings: dict[tuple[str, str], tuple[str, Place]] = {}
    for place, row in rows:
        for kind, name in (("arm", row.arm), ("suite", row.suite or FORMAT), ("family", row.family or "")):
            stored = name if kind == "family" else as_name(name)
            other, first = spellings.setdefault((kind, stored.lower()), (name, place))
            if other != name:
                raise InputError(f"{place}: is the {kind} {name!r} the {other!r} of {_within(first)}? Rename one.")
        first = episodes.setdefault((row.arm, *_task(row), 1 if row.trial is None else row.trial), place)
        if first != place:
            raise InputError(
                f"{place}: a duplicate of {_within(first)}: the arm {row.arm!r} on the task {row.task_id!r}. "
                "Remove one, or give each its own number in the column 'trial'."
            )
        if row.family:
            family, first = families.setdefault(_task(row), (row.family, place))
            if family != row.family:
                raise InputError(
                    f"{place}: the task {row.task_id!r} is in the family {row.family!r}, "
                    f"but {_within(first)} puts it in {family!r}. A task has one family."
                )


def _transcripts(rows: Sequence[Row]) -> Iterator[Transcript]:
    """A row has no id, and a rerun has the same arms and tasks, so an episode is known by its whole table."""
    table = digest(sorted(map(digest, rows)))
    families = {_task(row): row.family for row in rows if row.family}
    is_counted_from_0 = any(row.trial == 0 for row in rows)
    for row in rows:
        transcript = Transcript(
            digest(FORMAT, table, row),
            Agent(as_name(row.arm), FORMAT),
            task_of(*_task(row), family=families.get(_task(row))),
            trial=(1 if row.trial is None else row.trial) + is_counted_from_0,
        )
        transcript.end(
            "unknown",
            row.is_success,
            duration_ms=milliseconds(row.duration_s),
            stated_cost_usd=row.cost_usd,
            stated_calls=row.calls,
        )
        if row.is_success is None:
            transcript.caveats.add("is_success is empty, so they are ungraded")
        if row.cost_usd == 0:
            transcript.caveats.add("the cost is 0, so they count as free. Leave an unknown cost empty")
        yield transcript


def _uneven(rows: Sequence[Row]) -> list[str]:
    tasks = len(set(map(_task, rows)))
    counts = Counter(arm for arm, _ in {(as_name(row.arm), _task(row)) for row in rows})
    return [f"{arm} has only {count} of the {tasks} tasks." for arm, count in sorted(counts.items()) if count < tasks]


def _task(row: Row) -> tuple[str, str]:
    return as_name(row.suite or FORMAT), row.task_id


def _within(place: Place) -> str:
    return str(place).removeprefix(f"{place.path}, ")


def _listed(names: Iterable[str]) -> str:
    return ", ".join([name[:40] for name in names if name][:30])
