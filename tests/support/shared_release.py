"""Builds the release that most tests of the marts read."""

import json
import shutil
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import cached_property

import pytest
from filelock import FileLock

from exectax.home import Home
from exectax.records import digest
from exectax.release.latest import open_latest
from tests.support.cli import exectax


@dataclass
class Published:
    home: Home
    notes: dict
    """What each module's scenario returned, by the module's name."""

    @cached_property
    def _database(self):
        """Kept open, since opening it takes longer than most queries."""
        return open_latest(self.home)

    def rows(self, sql, *parameters):
        with self._database.cursor() as release:
            cursor = release.execute(sql, parameters)
            return [dict(zip((c[0] for c in cursor.description), row, strict=True)) for row in cursor.fetchall()]

    def row(self, sql, *parameters):
        (row,) = self.rows(sql, *parameters)
        return row


@dataclass
class _Build:
    notes: dict = field(default_factory=dict)
    tracebacks: dict = field(default_factory=dict)
    """Those of the scenarios that raised, by the module's name."""
    publish_error: str | None = None


class Releases:
    """One release of every module's scenario or, if that can't be published, one for each module."""

    def __init__(self, folder, modules):
        self._folder = folder
        self._scenarios = {module.__name__: module.scenario for module in modules if hasattr(module, "scenario")}
        self._shared_error = None

    def of(self, module_name):
        """The release that holds a module's scenario. It fails the test only if that scenario is at fault."""
        home, build = self._build(self._scenarios)
        if build.publish_error and module_name not in build.tracebacks:
            self._shared_error = build.publish_error
            home, build = self._build(self._scenarios.keys() & {module_name})
        if problem := build.tracebacks.get(module_name) or build.publish_error:
            pytest.fail(f"The scenario of {module_name} was not published:\n{problem}", pytrace=False)
        return Published(home, build.notes)

    def unexplained_error(self):
        """The shared publish's error if every scenario publishes alone, so that no module's tests would show it."""
        if self._shared_error and not any(self._build([name])[1].publish_error for name in self._scenarios):
            return self._shared_error
        return None

    def _build(self, names):
        """Publishes the named modules' scenarios together, once among all of pytest's workers."""
        folder = self._folder / digest(sorted(names))
        home, outcome = Home(folder / "home"), folder / "outcome.json"
        with FileLock(folder.with_suffix(".lock")):
            if not outcome.exists():
                shutil.rmtree(folder, ignore_errors=True)  # left by a build that timed out
                folder.mkdir()
                outcome.write_text(json.dumps(asdict(self._publish(home, names))))
        return home, _Build(**json.loads(outcome.read_text()))

    def _publish(self, home, names):
        build = _Build()
        # Scenarios start event loops, and the calling thread may have one already.
        with ThreadPoolExecutor(1) as thread:
            for name in sorted(names):
                played = thread.submit(self._scenarios[name], home)
                if error := played.exception():
                    build.tracebacks[name] = "".join(traceback.format_exception(error))
                else:
                    build.notes[name] = played.result()
        publish = exectax("publish", "--home", home.root)
        if publish.returncode:
            build.publish_error = f"{publish.stdout}{publish.stderr}Exit code {publish.returncode}"
        return build
