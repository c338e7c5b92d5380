"""The manual's example of an importer, built as a wheel and installed by pip."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from exectax.errors import InputError
from tests.support.call_logs import line, written
from tests.support.importing import FIXTURES, import_logs, stored

MANUAL = (Path(__file__).parents[2] / "docs" / "extending.md").read_text().partition("## Add a format")[2]
EXAMPLE = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
GROUP = re.search(r'entry-points\."(.*)"', MANUAL)[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, about = tmp_path_factory.mktemp("package"), "acme_logs-1.0.dist-info"
    wheel = folder / "acme_logs-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as file:
        file.writestr("acme_logs.py", EXAMPLE)
        file.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: acme-logs\nVersion: 1.0\n")
        file.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        file.writestr(f"{about}/entry_points.txt", f"[{GROUP}]\nacme = acme_logs\n")
        file.writestr(f"{about}/RECORD", "")
    pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "install", "--no-index"]
    subprocess.run([*pip, "--target", folder / "site", wheel], check=True)
    return folder / "site"


def record(arguments):
    call = line(arguments)
    return {"acme_version": 1, "ticket": "T-1", "sent": call["request"], "received": call["response"]}


def test_an_installed_importer_reads_its_format_beside_ours(home, tmp_path, site, monkeypatch):
    log = written(tmp_path / "log.jsonl", [record({"order": 7}), {"acme_version": 1}, record({"order": "7"})])
    with pytest.raises(InputError, match="not a log of"):
        import_logs(home, log)
    monkeypatch.syspath_prepend(site)
    with pytest.raises(InputError, match=r"line 2: not a record of acme \(KeyError"):
        import_logs(home, log)
    theirs, ours = import_logs(home, log, FIXTURES / "tau_bench.json", skip_damaged=True)
    assert (theirs.run_id[:5], theirs.added, ours.source.format) == ("acme-", 1, "tau-bench")
    assert stored(home, "reply", "outcome")[:2] == ["ok", "schema_violation"]
    assert import_logs(home, log, skip_damaged=True)[0].known == 1


@pytest.mark.parametrize(("module", "cause"), [(None, "can't be loaded"), (re, "needs recognizes, read")])
def test_a_broken_importer_is_named_with_its_package(home, site, monkeypatch, module, cause):
    monkeypatch.syspath_prepend(site)
    monkeypatch.setitem(sys.modules, "acme_logs", module)
    with pytest.raises(InputError, match=f"from the package acme-logs, {cause}"):
        import_logs(home, FIXTURES / "otlp.json")
