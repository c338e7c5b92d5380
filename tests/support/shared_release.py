"""Builds the release that most tests of the marts read."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import duckdb
from filelock import FileLock

from exectax.home import Home
from tests.support.cli import exectax


@dataclass
class Published:
    home: Home
    notes: dict
    """What each module's scenario returned, by the module's name."""

    def rows(self, sql, *parameters):
        with duckdb.connect(self.home.latest / "exectax.duckdb", read_only=True) as release:
            cursor = release.execute(sql, parameters)
            return [dict(zip((c[0] for c in cursor.description), row, strict=True)) for row in cursor.fetchall()]

    def row(self, sql, *parameters):
        (row,) = self.rows(sql, *parameters)
        return row


def build_once(folder, modules):
    home, notes = Home(folder / "home"), folder / "notes.json"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            folder.mkdir()
            scenarios = {module.__name__: module.scenario for module in modules if hasattr(module, "scenario")}
            # Scenarios start event loops, and the calling thread may have one already.
            with ThreadPoolExecutor(1) as thread:
                returned = {name: thread.submit(scenarios[name], home).result() for name in sorted(scenarios)}
            publish = exectax("publish", "--home", home.root)
            assert publish.returncode == 0, publish.stdout + publish.stderr
            notes.write_text(json.dumps(returned))
    assert notes.exists(), "the shared release failed to build: see the first error"
    return Published(home, json.loads(notes.read_text()))
