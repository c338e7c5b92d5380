"""Brings the warehouse's `raw` schema up to date with the raw logs, parsing only the files that changed."""

import shutil
from collections.abc import Iterator

import duckdb

from exectax.errors import InputError, StorageError
from exectax.home import Home
from exectax.release.corrections import load_corrections
from exectax.release.extents import Extent, measure_logs, whole_lines
from exectax.release.parsing import Piece, by_type, load_pieces
from exectax.release.raw_tables import LAYOUT, RECORD_TABLES, TABLES
from exectax.release.reuse import set_unchanged_runs_aside
from exectax.release.warehouse import Connection, discard_warehouse, insert, open_warehouse

BATCH_BYTES = 64 * 2**20


def load_raw(home: Home) -> dict[str, int]:
    """Returns the number of rows in each raw table. Call it within `publishing(home)`."""
    try:
        extents = measure_logs(home)
        if not extents:
            raise InputError(f"There are no runs in {home.raw}. Start with `exectax run` or `exectax import`.")
        try:
            return _load(home, extents)
        except duckdb.Error:
            # Corrupt, or of another DuckDB's making.
            discard_warehouse(home)
            return _load(home, extents)
    except (OSError, duckdb.Error) as error:
        raise StorageError(f"Can't load the raw logs of {home.root}: {error}") from error


def _load(home: Home, extents: list[Extent]) -> dict[str, int]:
    with open_warehouse(home) as connection:
        _begin(connection)
        unread = _forget_changed_files(connection, extents)
        for pieces in _batches(home, unread):
            load_pieces(connection, home, pieces)
        # Files are listed last: the next load forgets the rows of one that a crash left unlisted.
        connection.execute("begin; delete from raw.file")
        insert(connection, "raw.file", map(vars, extents))
        connection.execute("commit")
        load_corrections(connection, home)
        set_unchanged_runs_aside(connection, home)
        connection.execute("update state.load set loaded_at = now()")
        counts = " union all ".join(f"select '{table}', count(*) from raw.{table}" for table in TABLES)
        return dict(connection.execute(counts).fetchall())


def _begin(connection: Connection) -> None:
    """Makes the tables when they are missing or of another layout, and voids what dbt proved of the old rows."""
    connection.execute("""
        begin;
        create schema if not exists state;
        create table if not exists state.load (layout varchar, loaded_at timestamp);
        create or replace table state.build (node text, project text, status text, message text, query text)
    """)
    if connection.execute("select layout from state.load").fetchall() != [(LAYOUT,)]:
        connection.execute("drop schema if exists raw cascade; create schema raw")
        for table, columns in TABLES.items():
            connection.execute(f"create table raw.{table} ({columns})")
    connection.execute(f"delete from state.load; insert into state.load values ('{LAYOUT}', null); commit")


def _forget_changed_files(connection: Connection, extents: list[Extent]) -> list[Extent]:
    """Deletes the rows of every file that is gone or differs, and returns the extents that are left to read."""
    loaded = set(connection.execute("select file, size_bytes, modified_ns from raw.file").fetchall())
    unchanged = {extent for extent in extents if (extent.file, extent.size_bytes, extent.modified_ns) in loaded}
    connection.execute("begin; delete from raw.file")
    insert(connection, "raw.file", map(vars, unchanged))
    for table in RECORD_TABLES:
        connection.execute(f"delete from raw.{table} where file not in (select file from raw.file)")
    connection.execute("commit")
    return [extent for extent in extents if extent not in unchanged]


def _batches(home: Home, extents: list[Extent]) -> Iterator[list[Piece]]:
    """Small files go together and large ones are split, which bounds both the statements and the memory."""
    scratch = home.work.absolute() / "pieces"
    scratch.mkdir(exist_ok=True)
    pieces: list[Piece] = []
    size = 0
    try:
        for extent in extents:
            # Several pieces to a batch, since DuckDB reads each on one core.
            for text in whole_lines(home, extent, BATCH_BYTES // 8):
                for kind, lines in by_type(text).items():
                    path = scratch / f"{len(pieces)}.jsonl"
                    size += path.write_bytes(b"".join(lines))
                    pieces.append(Piece(str(path), extent.file, extent.run_id, kind, len(lines)))
                if size >= BATCH_BYTES:
                    yield pieces
                    pieces, size = [], 0
        if pieces:
            yield pieces
    finally:
        shutil.rmtree(scratch)
