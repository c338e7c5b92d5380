import sys
from functools import cache
from importlib.metadata import entry_points

import pytest

from exectax.home import Home
from exectax.importers import interface
from tests.support.call_logs import written
from tests.support.importing import import_logs, saved


@cache
def _entry_points(group, search_path):
    return entry_points(group=group)


@pytest.fixture(autouse=True)
def _scan_packages_once(monkeypatch):
    """A scan of the installed packages takes longer than most of these imports."""
    monkeypatch.setattr(interface, "entry_points", lambda group: _entry_points(group, tuple(sys.path)))


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def load(home, tmp_path):
    """Imports a document, and returns what the command would report."""
    return lambda document, **options: import_logs(home, saved(tmp_path / "log.json", document), **options)[0]


@pytest.fixture
def load_lines(home, tmp_path):
    """Imports JSON Lines, and returns what the command would report."""
    return lambda lines, **options: import_logs(home, written(tmp_path / "log.jsonl", lines), **options)[0]
