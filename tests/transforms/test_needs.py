"""Needs on first tokens, tax and provider faults, and the calls that a scorecard can't see."""

from datetime import timedelta

import pytest

from exectax.cli.findings import print_pick
from exectax.release.headlines import read_headlines
from exectax.release.latest import open_latest
from exectax.report.pick import pick
from exectax.report.runs import read_runs
from tests.support.logs import STARTED_AT, RunLog
from tests.transforms.expecting import expect

NEEDS = {"max_p95_first_token_s": 0.05, "max_execution_tax": 0.5, "max_provider_fault_rate": 0.25}
QUICK = {"is_streamed": True, "first_token_ms": 50}
ARMS = {
    "at-the-bounds": [("wrapped", QUICK), ("rate_limited", {}), ("ok", QUICK), ("ok", QUICK)],
    "slow": [("ok", QUICK | {"first_token_ms": 51})],
    "unstreamed": [("ok", {})],
    "half-streamed": [("ok", QUICK), ("ok", {})],
    "taxed": [("wrapped", QUICK), ("ok", QUICK)],
    "all-waste": [("wrapped", QUICK)],
    "unjudged": [("unjudged", QUICK), ("ok", QUICK)],
    "faulty": [("timeout", {}), ("ok", QUICK)],
    "no-calls": [],
}


def scenario(home):
    with RunLog(home, "needs-calls", started_at=STARTED_AT - timedelta(weeks=30), **NEEDS) as log:
        for arm, calls in ARMS.items():
            log.arm(arm)
            episode = log.episode(arm, "task")
            for outcome, reply in calls:
                episode.call(outcome, **reply)
            episode.end()
    with RunLog(home, "needs-unseen", started_at=STARTED_AT - timedelta(weeks=30)) as log:
        for arm in ("bypasses", "unjudged", "taxed"):
            log.arm(arm, harness="command")
        for task in range(10):
            bypassing = log.episode("bypasses", f"task-{task}")
            (bypassing.call("wrapped").call() if task < 7 else bypassing).end()
            log.episode("unjudged", f"task-{task}").call().call("ok" if task else "unjudged").end()
            log.episode("taxed", f"task-{task}").call("wrapped").call().call().end()


def scorecard(published, run_id):
    return {row["arm"]: row for row in published.rows("from scorecard where run_id = ? order by rank, arm", run_id)}


@pytest.mark.parametrize(
    ("arm", "meets", "missed", "unjudged"),
    [
        ("at-the-bounds", True, None, None),
        ("slow", False, "max_p95_first_token_s", None),
        ("unstreamed", None, None, "max_p95_first_token_s"),
        ("half-streamed", None, None, "max_p95_first_token_s"),
        ("taxed", False, "max_execution_tax", None),
        ("all-waste", False, "max_execution_tax", None),
        ("unjudged", None, None, "max_execution_tax"),
        ("faulty", False, "max_provider_fault_rate", None),
        ("no-calls", None, None, ", ".join(sorted(NEEDS))),
    ],
)
def test_a_need_is_met_only_by_a_known_figure_within_its_bound(published, arm, meets, missed, unjudged):
    row = scorecard(published, "needs-calls")[arm]
    assert (row["meets_needs"], row["missed_needs"], row["unjudged_needs"]) == (meets, missed, unjudged)


def test_an_arm_with_an_unjudged_call_has_no_tax_or_rank_and_wins_no_comparison_on_them(published):
    rows = scorecard(published, "needs-unseen")
    assert list(rows) == ["taxed", "bypasses", "unjudged"]
    expect(rows["unjudged"], unjudged_calls=1, execution_tax=None, raa=None, raa_bounded=None, rank=None)
    verdicts = published.rows(
        "select verdict from comparisons where run_id = 'needs-unseen' and arm = 'unjudged' "
        "and metric in ('execution_tax', 'raa_bounded')"
    )
    assert {"verdict": "better"} not in verdicts


def test_only_a_command_arm_counts_its_episodes_without_calls(published):
    rows = scorecard(published, "needs-unseen")
    assert [row["episodes_without_calls"] for row in rows.values()] == [0, 3, 0]
    assert scorecard(published, "needs-calls")["no-calls"]["episodes_without_calls"] is None


def test_the_terminal_warns_of_episodes_without_calls_and_of_unjudged_calls(published, capsys):
    print_pick(read_headlines(published.home.latest, "needs-unseen"))
    said = " ".join(capsys.readouterr().out.split())
    assert "bypasses made no call through the gateway in 3 of 10 scored episodes" in said
    assert "unjudged has 1 unjudged call, so its tax, RAA and rank are unknown" in said


def test_the_pick_names_the_needs_and_an_arm_that_bypassed_the_gateway(published):
    with open_latest(published.home) as release:
        said = {run.run_id: " ".join(pick(run).caveats) for run in read_runs(release) if "needs-" in run.run_id}

    bounds = "a p95 first token within 0.05 s, an execution tax of at most 50% and at most 25% provider faults"
    assert bounds in said["needs-calls"]
    assert "Some episodes of <em>bypasses</em> made no call through the gateway" in said["needs-unseen"]
