"""Arms that `stop_early` stopped, in the marts, the verdict, the viewer and the gate."""

from collections import Counter
from datetime import timedelta

import pytest

from exectax import records
from exectax.cli.scorecard import print_scorecard
from exectax.errors import InputError
from exectax.gate.judging import judge_run
from exectax.gate.published_run import read_published_run
from exectax.rawlog import log_files
from exectax.release.headlines import read_headlines
from exectax.release.latest import open_latest
from exectax.report.ownership import total_cost
from exectax.report.pick import pick
from exectax.report.policies import policies
from exectax.report.runs import read_run
from exectax.specs.benchmark import Rates
from exectax.viewer.followed_run import FollowedRun
from tests.support.logs import STARTED_AT, RunLog
from tests.transforms.expecting import expect

TASKS, RAN = 30, 12


def race(home, run_id, stop_early=True, by="success_rate", **needs):
    """`lucky` was stopped, though its figures are the best. `lifted` was stopped only for a while."""
    with RunLog(home, run_id, started_at=STARTED_AT - timedelta(weeks=31), stop_early=stop_early, **needs) as log:
        for arm, price in {"winner": 10, "loser": 1, "lucky": 10, "lifted": 10}.items():
            guarded = {"model": "scripted/winner", "guards": ["verify"]} if arm == "lucky" else {}
            log.arm(arm, input_price=price, output_price=price, **guarded)
            for task in range(TASKS):
                for condition in ("clean", "flaky"):
                    episode = log.episode(arm, f"task-{task}", condition=condition)
                    if arm == "winner" or (task < RAN and condition == "clean"):
                        is_success = {"winner": task > 0, "lucky": True}.get(arm, task < 3)
                        duration_ms = 2000 if arm == "winner" else 100
                        episode.call().end(is_success=is_success, is_claimed_success=True, duration_ms=duration_ms)
            stop = {"logged_at": STARTED_AT, "arm": arm, "decision": 1}
            if arm == "lifted":
                log.add(records.EarlyStop, stop | {"decision": 2})
            if arm != "winner":
                log.add(records.EarlyStop, stop | {"stopped_by": by, "lost_to": "winner"})


def scenario(home):
    race(home, "stops-held")
    race(home, "stops-off", stop_early=False, min_scored=0)
    race(home, "stops-winner-slow", max_p95_latency_s=1)
    rates = dict.fromkeys(Rates.model_fields, 1)
    race(home, "stops-by-cost", by="total_cost_per_success_usd", pick_by="total_cost_per_success_usd", **rates)


def by_arm(published, mart, run_id):
    return {row["arm"]: row for row in published.rows(f"from {mart} where run_id = ?", run_id)}


def verdict(published, run_id):
    with open_latest(published.home) as release:
        return " ".join(text for text, _ in pick(read_run(release, run_id)).lines())


def test_skipped_episodes_are_in_no_denominator_and_withhold_no_arm(published):
    quality = by_arm(published, "run_quality", "stops-held")
    expect(quality["loser"], is_fit=True, skipped_episodes=48, pending_episodes=0, lowest_completed_share=1)
    expect(quality["lifted"], is_fit=False, skipped_episodes=0, pending_episodes=48, is_stopped_early=False)
    row = by_arm(published, "scorecard", "stops-held")["loser"]
    expect(row, success_rate=0.25, is_stopped_early=True, stopped_by="success_rate", lost_to="winner")


def test_a_stopped_arm_is_never_the_pick_but_can_lead_in_another_figure(published):
    rows = by_arm(published, "scorecard", "stops-held")
    expect(rows["lucky"], success_rate=1, pick_rank=None, is_most_accurate=False)
    assert rows["winner"]["is_pick"] and rows["loser"]["is_best_value"]


def test_a_resume_without_the_option_makes_the_skipped_episodes_pending(published):
    expect(by_arm(published, "run_quality", "stops-off")["loser"], pending_episodes=48, stopped_by=None)


def test_the_intervals_of_a_stopped_arm_and_of_its_differences_are_wider(published):
    stopped, plain = (by_arm(published, "scorecard", run_id)["loser"] for run_id in ("stops-held", "stops-off"))
    assert stopped["success_rate_ci_low"] < plain["success_rate_ci_low"]
    assert stopped["success_rate_ci_high"] > plain["success_rate_ci_high"]
    query = "from comparisons where run_id = ? and arm = 'loser' and other_arm = 'winner' and metric = 'success_rate'"
    stopped, plain = (published.row(query, run_id) for run_id in ("stops-held", "stops-off"))
    assert stopped["shared_tasks"] == RAN and stopped["ci_high"] > plain["ci_high"]


def test_a_policy_with_a_stopped_arm_has_a_wider_interval(published):
    query = "from policies where run_id = ? and arm = 'loser' and then_arm = 'winner' and kind = 'ceiling'"
    stopped, plain = (published.row(query, run_id) for run_id in ("stops-held", "stops-off"))
    assert stopped["paired_episodes"] == RAN and stopped["success_rate_ci_low"] < plain["success_rate_ci_low"]


def test_a_stopped_arm_is_not_set_against_its_baselines_whole_run(published):
    query = "from harness_effect where run_id = 'stops-held' and arm = 'lucky' and condition = 'clean'"
    unknown = dict.fromkeys(["success_rate_change", "success_rate_change_ci_low", "harness_spread"])
    expect(published.row(query), baseline_arm="winner", skipped_episodes=TASKS - RAN, **unknown)


def test_the_verdict_and_the_table_say_who_was_stopped_and_why(published, capsys):
    said = verdict(published, "stops-held")
    assert "were stopped early, once shown to lose on success rate, most clearly to winner: 96 episodes" in said
    assert "Pick winner for now: it solves 96.7% of tasks, and its rivals were shown to lose." in said
    assert "What guards or a team change in lucky is not measured" in said
    assert "is unknown" not in said and "can't be picked now" not in said
    print_scorecard(read_headlines(published.home.latest, "stops-held").scorecard)
    assert capsys.readouterr().out.count("stopped") == 3


def test_the_report_says_that_arms_lost_on_cost_and_ran_fewer_episodes(published):
    assert "its rivals were shown to lose on cost." in verdict(published, "stops-by-cost")
    with open_latest(published.home) as release:
        run = read_run(release, "stops-by-cost")
        ownership = total_cost(run)
        assert "totals of fewer episodes" in " ".join(ownership.notes)
        assert "unknown" not in {cell.text for _, cells in ownership.tables[0].rows for cell in cells}
        assert "Only some of the tasks were run by" in " ".join(policies(run).notes)


def test_the_verdict_warns_when_the_winner_cannot_be_picked_after_all(published):
    said = verdict(published, "stops-winner-slow")
    assert "The arm that beat loser and lucky can't be picked now" in said and "No pick" in said


def test_the_gate_compares_no_stopped_arm_and_lets_a_new_one_pass(published):
    run = read_published_run(published.home, "stops-held")
    with pytest.raises(InputError, match="loser: it was stopped early"):
        run.as_baseline()
    baseline = run.as_baseline(["winner"])
    statuses = {check.arm: check.status for check in judge_run(baseline, run).checks}
    assert (statuses["winner"], statuses["loser"]) == ("passed", "new")
    renamed = [result.model_copy(update={"arm": "loser"}) for result in baseline.results]
    assert judge_run(baseline.model_copy(update={"results": renamed}), run, arms=["loser"]).is_failed


@pytest.mark.parametrize("run_id", ["stops-held", "stops-off"])
def test_the_viewer_settles_a_followed_run_as_the_mart_does(published, run_id):
    followed = FollowedRun(run_id)
    followed.read({path: path.stat().st_size for path in log_files(published.home.raw / run_id)}, float("inf"))
    statuses = Counter(row["status"] for row in published.rows("from episodes where run_id = ?", run_id))
    assert [followed.outcomes()[each] for each in ("skipped", "pending")] == [statuses["skipped"], statuses["pending"]]
