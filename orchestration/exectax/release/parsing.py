"""Parses pieces of raw logs with DuckDB's JSON reader, as strictly as the records themselves would."""

import json
from collections import deque
from dataclasses import dataclass

import duckdb
from pydantic import TypeAdapter

from exectax.errors import StorageError
from exectax.home import Home
from exectax.rawlog import read_file
from exectax.records import FORMAT_VERSION, Record
from exectax.release.raw_tables import COLUMNS, RECORD_TABLES
from exectax.release.warehouse import Connection, identifier, insert, literal, scalar

_RECORD: TypeAdapter[Record] = TypeAdapter(Record)
_READER = "format = 'newline_delimited', hive_partitioning = false, maximum_object_size = 67108864"
_PARSED_TYPES = {"type": "varchar", "run_id": "varchar"} | {
    name: "varchar" if column.type == "timestamp" else column.type for name, column in COLUMNS.items()
}
_VOCABULARIES = ["v", "type", *(name for name, column in COLUMNS.items() if column.is_vocabulary)]
_ODD_VALUE = " or ".join(
    [f"not isfinite({identifier(name)})" for name, column in COLUMNS.items() if column.type == "double"]
    + [
        rf"not regexp_full_match({identifier(name)}, '\d{{4}}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)')"
        for name, column in COLUMNS.items()
        if column.type == "timestamp"
    ]
)


@dataclass(frozen=True)
class Piece:
    """Whole lines of one log, copied to a scratch file."""

    filename: str
    file: str
    folder: str
    lines: int


def load_pieces(connection: Connection, home: Home, pieces: list[Piece]) -> None:
    try:
        _parse(connection, pieces)
        if not _looks_sound(connection, pieces):
            _report_damage(home, pieces)
        _refuse_misplaced_runs(connection, home)
        for table, columns in RECORD_TABLES.items():
            values = ", ".join(column.value for column in columns)
            connection.execute(
                f"insert into raw.{table} select folder, {values}, file from line where type = '{table}'"
            )
    except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
        _report_damage(home, pieces)
        reason = str(error).splitlines()[0]
        for piece in pieces:
            reason = reason.replace(piece.filename, str(home.raw / piece.file))
        raise StorageError(f"A raw log holds a value that can't be loaded. {reason}") from error


def _source(pieces: list[Piece]) -> str:
    return f"[{', '.join(literal(piece.filename) for piece in pieces)}], {_READER}"


def _parse(connection: Connection, pieces: list[Piece]) -> None:
    connection.execute("create or replace temp table piece (filename varchar, file varchar, folder varchar)")
    insert(connection, "piece", map(vars, pieces))
    connection.execute(f"""
        create or replace temp table line as
        select * exclude (filename)
        from read_json({_source(pieces)}, columns = {_PARSED_TYPES}, filename = true)
        inner join piece using (filename)
    """)


def _looks_sound(connection: Connection, pieces: list[Piece]) -> bool:
    """DuckDB skips blank lines and coerces values. Validating every line is slow, so one of each shape stands in."""
    if scalar(connection, "select count(*) from line") != sum(piece.lines for piece in pieces):
        return False
    if scalar(connection, f"select count(*) from line where {_ODD_VALUE}"):
        return False
    samples = connection.execute(f"""
        select any_value(json) from read_json_objects({_source(pieces)})
        group by json_structure(json), json_extract(json, {_VOCABULARIES})
    """)
    return all(_is_record(line) for (line,) in samples.fetchall())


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
