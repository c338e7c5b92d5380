"""Parses pieces of raw logs with DuckDB's JSON reader, as strictly as the records themselves would."""

import json
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import get_args

import duckdb
from pydantic import TypeAdapter

from exectax.errors import StorageError
from exectax.home import Home
from exectax.rawlog import read_file
from exectax.records import FORMAT_VERSION, Record
from exectax.release.raw_tables import RECORD_TABLES, Column
from exectax.release.warehouse import Connection, identifier, insert, literal

_RECORD: TypeAdapter[Record] = TypeAdapter(Record)
_READER = "format = 'newline_delimited', hive_partitioning = false, maximum_object_size = 67108864"
_TIME = r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)"
_TYPES = [record.model_fields["type"].default for record in get_args(get_args(Record)[0])]
# As our writer opens a line, four letters of its type stand at a fixed place.
_OPENING = b'{"v":%d,"type":"' % FORMAT_VERSION
_TYPE_BY_OPENING = {_OPENING + f'{name}"'.encode()[:4]: name for name in _TYPES}


@dataclass(frozen=True)
class Piece:
    """Whole lines of one log and one type, copied to a scratch file."""

    filename: str
    file: str
    folder: str
    type: str
    lines: int


def by_type(text: bytes) -> dict[str, list[bytes]]:
    """DuckDB pays for every column on every line, so each type is parsed apart. Damaged lines may get the type ""."""
    lines: dict[str, list[bytes]] = defaultdict(list)
    width = len(_OPENING) + 4
    for line in BytesIO(text):
        lines[_TYPE_BY_OPENING.get(line[:width]) or _stated_type(line)].append(line)
    return lines


def _stated_type(line: bytes) -> str:
    with suppress(ValueError, TypeError, KeyError):
        fields = json.loads(line)
        if fields["v"] == FORMAT_VERSION and fields["type"] in _TYPES:
            return str(fields["type"])
    return ""


def load_pieces(connection: Connection, home: Home, pieces: list[Piece]) -> None:
    connection.execute("create or replace temp table piece (filename varchar, file varchar, folder varchar)")
    insert(connection, "piece", map(vars, pieces))
    for kind in dict.fromkeys(piece.type for piece in pieces):
        _load_type(connection, home, kind, [piece for piece in pieces if piece.type == kind])


def _load_type(connection: Connection, home: Home, kind: str, pieces: list[Piece]) -> None:
    columns = RECORD_TABLES.get(kind, [])
    try:
        _parse(connection, columns, pieces)
        if not (kind and _looks_sound(connection, kind, columns, pieces)):
            _report_damage(home, pieces)
        _refuse_misplaced_runs(connection, home)
        if columns:
            values = ", ".join(column.value for column in columns)
            connection.execute(f"insert into raw.{kind} select folder, {values}, file from line")
    except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
        _report_damage(home, pieces)
        reason = str(error).splitlines()[0]
        for piece in pieces:
            reason = reason.replace(piece.filename, str(home.raw / piece.file))
        raise StorageError(f"A raw log holds a value that can't be loaded. {reason}") from error


def _source(pieces: list[Piece]) -> str:
    return f"[{', '.join(literal(piece.filename) for piece in pieces)}], {_READER}"


def _parse(connection: Connection, columns: list[Column], pieces: list[Piece]) -> None:
    types = {"type": "varchar", "run_id": "varchar"}
    types |= {column.name: "varchar" if column.type == "timestamp" else column.type for column in columns}
    connection.execute(f"""
        create or replace temp table line as
        select * exclude (filename)
        from read_json({_source(pieces)}, columns = {types}, filename = true)
        inner join piece using (filename)
    """)


def _looks_sound(connection: Connection, kind: str, columns: list[Column], pieces: list[Piece]) -> bool:
    """DuckDB skips blank lines and coerces values. Validating every line is slow, so one of each shape stands in."""
    is_odd = " or ".join([f"type != '{kind}'", *filter(None, map(_is_odd, columns))])
    counts = connection.execute(f"select count(*), count(*) filter ({is_odd}) from line").fetchone()
    if counts != (sum(piece.lines for piece in pieces), 0):
        return False
    shapes = f"select any_value(json) from read_json_objects({_source(pieces)}) group by json_structure(json)"
    return all(_is_record(line) for (line,) in connection.execute(shapes).fetchall())


def _is_odd(column: Column) -> str | None:
    """SQL for the faults of a value that don't show in its line's shape."""
    name = identifier(column.name)
    if column.vocabulary:
        return f"{name} not in ({', '.join(map(literal, column.vocabulary))})"
    return {"double": f"not isfinite({name})", "timestamp": f"not regexp_full_match({name}, '{_TIME}')"}.get(
        column.type
    )


def _is_record(line: str) -> bool:
    try:
        fields = json.loads(line)
        version = fields.pop("v")
        _RECORD.validate_json(json.dumps(fields), strict=True)
    except (ValueError, TypeError, KeyError, AttributeError):
        return False
    return bool(version == FORMAT_VERSION)


def _report_damage(home: Home, pieces: list[Piece]) -> None:
    """Reads every line, which raises at the first damaged one with its file and number."""
    for file in dict.fromkeys(piece.file for piece in pieces):
        deque(read_file(home.raw / file), maxlen=0)


def _refuse_misplaced_runs(connection: Connection, home: Home) -> None:
    """Most records take their run from their folder, so a renamed or copied one would split a run or double it."""
    if misplaced := connection.execute("select file, run_id from line where run_id != folder limit 1").fetchone():
        file, run_id = misplaced
        raise StorageError(f"{home.raw / file} belongs to the run {run_id!r}. Keep it in {home.raw / run_id} only.")
