"""What a release makes of tables of results: our own, and a public leaderboard's when it is beside the repository."""

import json
from pathlib import Path

import pytest
from pytest import approx

from exectax.release.latest import open_latest
from exectax.report.other_runs import other_runs
from exectax.report.runs import read_run
from tests.support.importing import import_logs
from tests.transforms.expecting import expect

LEADERBOARD = Path(__file__).parents[3] / "shared" / "data" / "leaderboard"
needs_leaderboard = pytest.mark.skipif(not LEADERBOARD.is_dir(), reason="../shared/data/leaderboard is absent")


def scenario(home):
    rows = ["suite,arm,task_id,is_success,cost_usd,calls,duration_s"]
    for task in range(20):
        rows += [
            f"table,table-good,t{task},{task < 18},0.5,7,2",
            f"table,table-cheap,t{task},{task < 6},0.1,3,1",
            f"table,table-unpriced,t{task},{task < 9},,4,",
            f"table,table-bare,t{task},{task < 9 if task < 18 else ''},,,",
        ]
    home.work.mkdir(parents=True, exist_ok=True)
    (path := home.work / "table.csv").write_text("\n".join(rows))
    for arm, task in {"first": "table-t", "again": "table-t", "apart": "table-u"}.items():
        (unnamed := home.work / f"table-{arm}.csv").write_text(f"arm,task_id,is_success\ntable-{arm},{task},0")
        import_logs(home, unnamed)
    return [each.run_id for each in import_logs(home, path, *LEADERBOARD.glob("*.csv"))]


def row(published, mart, arm):
    return published.rows(f"from {mart} where arm = ?", f"table-{arm}")[0]


def test_stated_figures_reach_the_marts_and_the_pick(published):
    expect(row(published, "episodes", "good"), calls=7, cost_usd=0.5, duration_ms=2000)
    expect(row(published, "execution_tax", "good"), calls=140)
    expect(row(published, "cost", "good"), cost_usd=10, cost_per_task_usd=0.5, cost_per_success_usd=10 / 18)
    expect(row(published, "scorecard", "good"), success_rate=0.9, is_pick=True, episode_p50_ms=2000)
    pair = "from comparisons where arm = 'table-good' and other_arm = 'table-cheap' and metric = 'success_rate'"
    expect(published.row(pair), verdict="better", difference=0.6)


def test_tables_that_name_no_suite_are_set_side_by_side_only_if_they_share_a_task(published):
    with open_latest(published.home) as release:
        first, apart = (other_runs(read_run(release, row(published, "arms", n)["run_id"])) for n in ("first", "apart"))
    assert {arm for arm, _ in first.tables[0].rows} == {"table-first", "table-again"} and apart is None


def test_an_ungraded_row_is_no_failure(published):
    expect(row(published, "scorecard", "bare"), success_rate=0.5, scored_episodes=18, completed_episodes=20)


def test_stated_calls_do_not_make_an_unpriced_episode_free(published):
    expect(row(published, "episodes", "unpriced"), calls=4, cost_usd=None, is_unlogged=True)
    expect(row(published, "cost", "unpriced"), cost_per_task_usd=None)


@pytest.mark.parametrize(
    ("mart", "columns"),
    [
        ("episodes", "calls productive_calls wasted_calls answered_calls input_tokens steps cost_usd duration_ms"),
        ("execution_tax", "calls execution_tax retry_rate provider_fault_calls repaired_calls wasted_tokens"),
        ("scorecard", "wasted_calls raa_bounded silent_failure_rate provider_fault_rate annual_waste_usd cost_usd"),
        ("recovery", "silent_failures announced_failures writes_to_undo escalations needless_escalations"),
    ],
)
def test_what_the_table_does_not_say_is_null(published, mart, columns):
    expect(row(published, mart, "bare"), **dict.fromkeys(columns.split()))


def test_no_call_step_or_failure_mode_is_made_up(published):
    for rows in (
        "calls where true",
        "steps where true",
        "failure_modes where share >= 0 and failure_mode != 'unexplained'",
    ):
        assert published.rows(f"from {rows} and arm like 'table-%'") == []


@needs_leaderboard
def test_the_leaderboards_figures_and_frontier_are_reproduced(published):
    expected, run_id = json.loads((LEADERBOARD / "expected.json").read_bytes()), published.notes[__name__][1]
    query = "from scorecard inner join (select run_id, arm, calls from execution_tax) using (run_id, arm)"
    rows = published.rows(f"{query} where run_id = ? order by cost_usd", run_id)
    assert {row["arm"] for row in rows} == expected["models"].keys()
    for row in rows:
        figures = expected["models"][row["arm"]]
        assert (row["scored_episodes"], row["successes"]) == (figures["tasks"], figures["resolved"])
        for name in ("success_rate", "cost_usd", "cost_per_task_usd", "cost_per_success_usd", "calls"):
            assert row[name] == approx(figures[name], abs=1e-6)
    assert [row["arm"] for row in rows if row["is_on_frontier"]] == expected["frontier"]
