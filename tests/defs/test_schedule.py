"""The real webserver and daemon, and a real tick."""

import os
import subprocess

import pytest

from exectax.home import Home
from exectax.release.reading import open_latest
from tests.support.project import arm, write_benchmark
from tests.support.provider import ScriptedProvider, call, fail
from tests.support.ui import serve_ui, wait_for

pytestmark = pytest.mark.slow


def script(request):
    return fail(401) if request.model == "locked" else call("finish", answer="shipped")


def freshness(ui):
    node = ui.ask(
        '{assetNodeOrError(assetKey: {path: ["release"]}) {... on AssetNode {freshnessStatusInfo {freshnessStatus}}}}'
    )
    return (node["freshnessStatusInfo"] or {}).get("freshnessStatus")


def process_groups():
    """The parent and the group of each living process."""
    table = subprocess.check_output(["ps", "-A", "-o", "ppid=,pgid=,stat="], text=True)
    return [(int(parent), int(group)) for parent, group, state in map(str.split, table.splitlines()) if state[0] != "Z"]


def test_a_tick_publishes_once_though_an_arm_fails_and_the_release_then_grows_overdue(tmp_path):
    home = Home(tmp_path / "home")
    with ScriptedProvider(script) as provider:
        benchmark = write_benchmark(tmp_path, [arm("steady", provider), arm("locked", provider)], schedule="* * * * *")
        with serve_ui(benchmark, home) as ui:
            (group,) = {group for parent, group in process_groups() if parent == ui.process.pid} - {os.getpgrp()}
            assert ui.tick() == "SUCCESS"
            wait_for(lambda: freshness(ui) in ("WARNING", "DEGRADED"))

    assert ui.process.returncode == 0
    assert group not in {group for _, group in process_groups()}
    assert len([path for path in home.releases.iterdir() if not path.is_symlink()]) == 1
    with open_latest(home) as release:
        assert release.execute("select arm, success_rate from scorecard").fetchall() == [("steady", 0.75)]
        assert release.execute("select arm from run_quality where not is_fit").fetchall() == [("locked",)]
