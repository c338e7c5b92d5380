"""The warehouse keeps every run, builds the changed ones, and ends up as a build from nothing would."""

import fcntl
import shutil
import subprocess
from contextlib import ExitStack
from datetime import timedelta

import pytest

from exectax.home import Home
from exectax.release.latest import open_latest
from exectax.warehouse import loading
from exectax.warehouse.connection import open_warehouse
from exectax.warehouse.dbt_project import DBT, project_path
from exectax.warehouse.loading import load_raw
from tests.support.cli import exectax
from tests.support.logs import STARTED_AT, RunLog, reprice


def write_week(home, week, passes=12, reported_model="m-1", arms=("a", "b")):
    started_at = STARTED_AT + timedelta(weeks=week)
    with RunLog(home, f"weeks-{week}", benchmark="weeks", started_at=started_at) as log:
        for arm in arms:
            log.arm(arm, model=f"weeks/{arm}", input_price=1, output_price=2)
            for number in range(12):
                episode = log.episode(arm, f"task-{number}").call("wrapped").call(reported_model=reported_model)
                episode.step("finish").end(is_success=number < passes, is_claimed_success=True, duration_ms=number + 1)
    return episode.episode_id


def add_arm(home, to_week, in_week, passes=12):
    started_at, logged_at = (STARTED_AT + timedelta(weeks=week) for week in (to_week, in_week))
    with RunLog(home, f"late-{to_week}", benchmark="late", started_at=started_at, logged_at=logged_at) as log:
        log.arm("late", logged_at=logged_at)
        for number in range(12):
            log.episode("late", f"task-{number}").call().step("finish").end(is_success=number < passes)


def scenario(home):
    add_arm(home, to_week=8, in_week=8, passes=0)
    add_arm(home, to_week=7, in_week=9)
    return [write_week(home, week) for week in (1, 2, 4)]


@pytest.fixture
def home(published, tmp_path):
    """A copy of the shared home, in which a log that was open when it was published still is."""
    copy = Home(shutil.copytree(published.home.root, tmp_path / "home", symlinks=True))
    with ExitStack() as files:
        for (name,) in in_warehouse(copy, "select file from raw.file where is_open"):
            fcntl.flock(files.enter_context((copy.raw / name).open()), fcntl.LOCK_EX)
        yield copy


def in_warehouse(home, query):
    with open_warehouse(home) as warehouse:
        return warehouse.execute(query).fetchall()


def weeks_to_build(home):
    load_raw(home)
    runs = in_warehouse(home, "select run_id from state.run where not is_unchanged and run_id like 'weeks-%'")
    return sorted(int(run_id[-1]) for (run_id,) in runs)


def released(home):
    with open_latest(home) as release:
        tables = [name for (name,) in release.execute("show tables").fetchall()]
        return {name: release.execute(f"from {name} order by all").fetchall() for name in tables}


def publish(home):
    done = exectax("publish", "--home", home.root)
    assert done.returncode == 0, done.stdout + done.stderr
    return released(home)


def assert_same_tables(found, expected):
    assert found.keys() == expected.keys()
    for table, rows in expected.items():
        assert found[table] == [tuple(pytest.approx(v) if type(v) is float else v for v in r) for r in rows], table


def test_only_a_new_run_is_built(home):
    assert weeks_to_build(home) == []
    write_week(home, 3)
    assert weeks_to_build(home) == [3]


def test_a_resumed_run_is_built_again(home):
    write_week(home, 2, arms=["c"])

    assert weeks_to_build(home) == [2]


def test_a_reviewed_run_is_built_again(published, home):
    (home.root / "reviews.csv").write_text(f"episode,verdict\n{published.notes[__name__][1]},fail\n")

    assert weeks_to_build(home) == [2]


def test_a_run_stays_changed_until_it_has_shipped(home):
    write_week(home, 3)
    load_raw(home)

    assert weeks_to_build(home) == [3]


def test_new_prices_have_every_run_built_again(home):
    reprice(home, "models", "weeks/a", input=9, output=9)

    assert weeks_to_build(home) == [1, 2, 4]


def test_another_version_of_the_project_keeps_no_built_table(home, monkeypatch):
    monkeypatch.setattr(loading, "recipe", lambda: "edited")
    load_raw(home)

    assert set(in_warehouse(home, "select schema_name from duckdb_tables()")) == {("raw",), ("state",)}


def test_an_arm_that_is_added_to_an_old_run_is_compared_with_its_runs_until_then(published):
    query = (
        "select run_id, previous_run_id, verdict from regressions where benchmark = 'late' and metric = 'success_rate'"
    )

    assert published.rows(query) == [{"run_id": "late-7", "previous_run_id": "late-8", "verdict": "better"}]


def test_building_every_other_run_again_gives_the_same_release_and_reads_no_earlier_one(published, home):
    for run in sorted(home.raw.iterdir())[::2]:
        next(run.glob("*.jsonl")).touch()
    shutil.rmtree(home.releases)

    assert_same_tables(publish(home), released(published.home))


@pytest.mark.slow
def test_an_incremental_build_equals_a_full_one_after_runs_come_go_and_change(tmp_path):
    home = Home(tmp_path / "home")
    episodes = scenario(home)
    write_week(home, 6, reported_model="m-0")
    publish(home)
    shutil.rmtree(home.raw / "weeks-6")
    write_week(home, 2, arms=["c"])
    write_week(home, 3, reported_model="m-2")
    write_week(home, 5, passes=0)
    (home.root / "reviews.csv").write_text(f"episode,verdict\n{episodes[0]},fail\n")
    assert weeks_to_build(home) == [1, 2, 3, 5]

    incremental = publish(home)
    changes = in_warehouse(home, "select run_id, previous_run_id, metric from regressions where arm = 'a'")
    shutil.rmtree(home.work)

    assert set(changes) >= {("weeks-3", "weeks-2", "reported_model"), ("weeks-5", "weeks-4", "success_rate")}
    assert_same_tables(incremental, publish(home))


@pytest.mark.slow
def test_a_publish_with_no_change_leaves_all_rows_for_a_dbt_build_by_hand(home):
    before = released(home)
    assert_same_tables(publish(home), before)
    in_warehouse(home, "delete from cost")

    by_hand = subprocess.run([DBT, "build", "-s", "calls", "cost"], cwd=project_path(home), capture_output=True)

    assert by_hand.returncode == 0, by_hand.stdout
    assert_same_tables({table: in_warehouse(home, f"from {table} order by all") for table in before}, before)
