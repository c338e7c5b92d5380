import hashlib
import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import psycopg
import pytest

from exectax.errors import StorageError
from exectax.home import Home
from exectax.release.latest import open_latest
from exectax.release.manifest import Release
from exectax.release.postgres import copy_to_postgres
from exectax.release.shipping import ship
from exectax.release.table_checks import ReleaseRefusedError, TableCheck
from exectax.warehouse.connection import open_warehouse, warehouse_path
from exectax.warehouse.dbt_project import DBT, project_path, run_results_path
from exectax.warehouse.loading import load_raw
from tests.support.logs import RunLog
from tests.support.postgres import postgres_cluster, postgres_url  # noqa: F401

DOCUMENTED_QUERIES = re.findall(r"```sql\n(-- .*?)```", (Path(__file__).parents[2] / "docs/bi.md").read_text(), re.S)


def scenario(home):
    with RunLog(home, "shipping") as log:
        for arm in ("a", "b"):
            log.arm(arm, input_price=1, output_price=2)
            for number in range(6):
                episode = log.episode(arm, f"task-{number}").call("wrapped").call().step("finish")
                episode.end(is_success=number > 1, is_claimed_success=True, duration_ms=500)


@pytest.fixture
def home(published, tmp_path):
    return Home(shutil.copytree(published.home.root, tmp_path / "home", symlinks=True))


def change(home, sql):
    with open_warehouse(home) as warehouse:
        warehouse.execute(sql)


def refusal(home):
    before = sorted(home.releases.iterdir()), home.latest.readlink()
    with pytest.raises(ReleaseRefusedError, match="Nothing was published") as refused:
        ship(home)
    assert (sorted(home.releases.iterdir()), home.latest.readlink()) == before
    return refused.value


def dbt(home, *arguments):
    return subprocess.run([DBT, *arguments], cwd=project_path(home), capture_output=True, text=True)


def edit_results(home, edit):
    results = json.loads(run_results_path(home).read_text())
    edit(results)
    run_results_path(home).write_text(json.dumps(results))


def assert_whole(folder):
    files = json.loads((folder / "manifest.json").read_text())["files"]
    found = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}
    assert found.pop("manifest.json")
    assert found == {name: file["sha256"] for name, file in files.items()}


def test_the_manifest_describes_the_release(published):
    home = published.home
    manifest = json.loads((home.latest / "manifest.json").read_text())

    assert_whole(home.latest)
    assert (manifest["format_version"], manifest["release_id"]) == (1, str(home.latest.readlink()))
    assert manifest["tables"]["calls"] == published.row("select count(*) as rows from calls")
    assert {check["table"] for check in manifest["validation"] if check["passed"]} == manifest["tables"].keys()
    [log] = (home.raw / "shipping").glob("*.jsonl")
    assert manifest["raw_logs"][f"shipping/{log.name}"] == {"size_bytes": log.stat().st_size, "is_open": False}


def test_the_database_is_in_the_old_format_and_describes_every_column(published):
    dictionary = (published.home.latest / "data_dictionary.md").read_text()
    described = published.rows("select table_name, column_name, comment from duckdb_columns() where not internal")

    assert published.row("select tags from duckdb_databases() where not internal")["tags"] == {
        "storage_version": "v1.0.0+"
    }
    assert not published.rows("select table_name from duckdb_tables() where coalesce(comment, '') = ''")
    assert [column for column in described if not column["comment"]] == []
    assert len(re.findall(r"^\| `\w+` \| .+ \| .+ \|$", dictionary, re.M)) == len(described)


def test_corrupted_and_wrongly_empty_marts_publish_nothing(home):
    mine = "where run_id = 'shipping' and arm = 'a'"
    change(
        home,
        f"""
        update scorecard set success_rate = 1.5 {mine};
        update reliability_adjusted_accuracy set success_rate = null {mine};
        update cost set cost_usd = cost_usd * 2 {mine};
        update calls set cost_usd = null {mine};
        update hosts set provider_fault_calls = 1 {mine};
        update latency set call_p95_ms = 'nan' {mine};
        delete from pass_k;
        delete from tax_by_outcome;
        """,
    )
    error = refusal(home)
    failed = {check.table: "\n".join(check.failures) for check in error.checks if not check.passed}

    assert failed.keys() >= {"reliability_adjusted_accuracy", "cost", "calls", "latency", "pass_k", "tax_by_outcome"}
    assert "provider_fault_calls" in failed["hosts"]
    assert not failed.keys() & {"arms", "steps", "execution_tax"}
    assert '{"success_rate":1.5,"run_id":"shipping","arm":"a"' in failed["scorecard"]
    assert all(line in str(error) for line in failed["scorecard"].splitlines())


def test_marts_built_on_earlier_rows_do_not_ship(home):
    load_raw(home)

    assert "has not built every model since the raw logs were loaded" in str(refusal(home))


@pytest.mark.parametrize(
    "edit",
    [
        lambda run: run["results"].pop(),
        lambda run: run["results"][-1].update(status="skipped"),
        lambda run: run["args"].update(which="run"),
        lambda run: run["args"].update(empty=True),
        lambda run: run["args"].update(vars={"min_coverage": 0}),
        lambda run: run["metadata"].update(invocation_id="another command"),
    ],
    ids=["a part", "a skipped node", "no tests", "no rows", "other variables", "another manifest"],
)
def test_only_a_whole_plain_dbt_build_ships(home, edit):
    edit_results(home, edit)

    assert "has not built every model" in str(refusal(home))


def test_a_failed_model_stops_the_release(home):
    def fail(run):
        next(r for r in run["results"] if r["unique_id"] == "model.exectax.cost").update(
            status="error", message="Broke"
        )

    edit_results(home, fail)

    assert "dbt model cost: Broke" in str(refusal(home))


def test_marts_built_by_another_version_of_the_project_do_not_ship(home):
    change(home, "update state.load set recipe = 'older'")

    assert "have not been loaded by this version" in str(refusal(home))


def test_damage_that_only_dbt_meets_discards_the_warehouse(home, tmp_path):
    damaged = Home(tmp_path / "damaged")
    change(damaged, "create table numbers as select hash(range) as n from range(300_000)")
    with warehouse_path(damaged).open("r+b") as file:
        file.seek(1_000_000)
        file.write(b"damage")
    with pytest.raises(duckdb.Error) as met:
        change(damaged, "create table total as select sum(n) from numbers")
    edit_results(home, lambda run: run["results"][0].update(status="error", message=str(met.value)))

    with pytest.raises(StorageError, match="was corrupt"):
        ship(home)
    assert not warehouse_path(home).exists()


def test_nothing_ships_from_a_deleted_warehouse(home):
    shutil.rmtree(home.work)

    assert "have not been loaded" in str(refusal(home))


@pytest.mark.slow
def test_a_failed_data_test_stops_the_release_and_shows_its_rows(home):
    change(home, "insert into scorecard from scorecard where run_id = 'shipping' and arm = 'b'")
    dbt(home, "build", "-s", "scorecard_key")

    assert re.search(r'dbt test scorecard_key: .*\n.*"run_id":"shipping","arm":"b"', str(refusal(home)))


@pytest.mark.slow
def test_a_held_connection_blocks_neither_the_next_release_nor_pruning(home):
    change(home, "update raw.run set keep_releases = 1, publish_to = 'BI_URL' where source = 'exectax'")
    change(home, "insert into raw.run by name select 'inspect' as source, timestamp '2100-01-01' as logged_at")
    with open_latest(home) as held:
        release = ship(home)

        assert held.execute("select count(*) from calls where run_id = 'shipping'").fetchone() == (24,)
        with open_latest(home) as fresh:
            assert release.id in fresh.execute("select path from duckdb_databases() where not internal").fetchone()[0]
            with pytest.raises(duckdb.Error, match="read-only"):
                fresh.execute("delete from calls")
    assert {path.name for path in home.releases.iterdir()} == {release.id, "latest"}
    assert release.publish_to == ["BI_URL"]


@pytest.mark.slow
def test_a_killed_ship_leaves_latest_whole_and_the_next_one_clears_up(home):
    killed = """
import os, pathlib, signal, sys
from exectax.home import Home
from exectax.release.shipping import ship
def kill(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".staging/release/manifest.json"):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
ship(Home(pathlib.Path(sys.argv[1])))
"""
    before = home.latest.readlink()

    assert subprocess.run([sys.executable, "-c", killed, home.root]).returncode == -signal.SIGKILL
    assert home.latest.readlink() == before
    assert_whole(home.latest)
    assert_whole(ship(home).path)
    assert not (home.releases / ".staging").exists()


def test_the_documented_queries_run_on_duckdb(published):
    assert len(DOCUMENTED_QUERIES) == 6
    assert all(published.rows(query) for query in DOCUMENTED_QUERIES)


def test_the_documented_queries_run_on_postgres(published, postgres_url, monkeypatch):  # noqa: F811
    monkeypatch.setenv("BI_URL", postgres_url)
    latest = published.home.latest.resolve()
    checks = [TableCheck(**check) for check in json.loads((latest / "manifest.json").read_text())["validation"]]
    copy_to_postgres(published.home, Release(latest.name, latest, checks, ["BI_URL"]))

    with psycopg.connect(postgres_url, options="-c search_path=exectax") as postgres:
        for query in DOCUMENTED_QUERIES:
            assert postgres.execute(query).rowcount == len(published.rows(query))
