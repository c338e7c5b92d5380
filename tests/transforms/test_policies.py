"""One arm first and another on a signal, in the mart and in the report."""

import json
from pathlib import Path

import pytest

from exectax.release.latest import open_latest
from exectax.report.run_view import RunView
from exectax.report.runs import read_run
from tests.support.importing import import_logs
from tests.support.logs import RunLog
from tests.transforms.expecting import expect

LEADERBOARD = Path(__file__).parents[3] / "shared" / "data" / "leaderboard"
# A call has 1,000 input tokens, so it costs $0.001 or $0.01.
CHEAP, DEAR = {"input_price": 1, "output_price": 0}, {"input_price": 10, "output_price": 0}
SOLVED = {"is_claimed_success": True}
GAVE_UP = {"is_success": False, "is_claimed_success": False}


def write_honest(home, run_id, writes=lambda task: False, **fields):
    """The cheap arm gives up on the half that it can't solve. The dear one solves all, and has a task more."""
    with RunLog(home, run_id, **fields) as log:
        log.arm("cheap", **CHEAP)
        log.arm("dear", **DEAR)
        for task in range(40):
            episode = log.episode("cheap", f"t{task:02}").call().step(changes=["orders.1"] * writes(task))
            episode.end(duration_ms=1000, **(SOLVED if task % 2 else GAVE_UP))
        for task in range(41):
            log.episode("dear", f"t{task:02}").call().end(duration_ms=3000, **SOLVED)


def write_signals(home):
    failed = {"is_success": False, "is_claimed_success": True}
    with RunLog(home, "policies-signals") as log:
        log.arm("first", **CHEAP)
        log.arm("unpriced")
        log.episode("first", "handed-off").call().end(is_success=False, end_reason="escalated")
        log.episode("first", "out-of-steps").call().end(is_success=False, end_reason="step_limit")
        log.episode("first", "crashed").call().end(is_success=False, end_reason="agent_crashed")
        log.episode("first", "unsure").call().end(confidence=0.55, **SOLVED)
        looping = log.episode("first", "looped")
        for _ in range(4):
            looping.call().step(observation="same", state_hash="same", changes=[])
        looping.end(**failed)
        retried = log.episode("first", "retried").call().call().call().end("void").start()
        retried.call("rate_limited").call("server_error").call().call(purpose="judge").end(**SOLVED)
        for task in ("handed-off", "out-of-steps", "crashed", "unsure", "looped", "retried"):
            log.episode("unpriced", task).call().end(is_success=task != "unsure", **SOLVED)


def write_other_agents(home):
    with RunLog(home, "policies-program") as log:
        log.arm("program", harness="command", **CHEAP)
        log.arm("dear", **DEAR)
        for task, changes in enumerate([["cart"], [], None]):
            log.episode("program", f"t{task}").call().step("finish", changes=changes).end(**GAVE_UP)
            log.episode("dear", f"t{task}").call().end()
    with RunLog(home, "policies-table", source="results") as log:
        for arm, cost_usd in (("small", 1), ("large", 10)):
            log.arm(arm, harness="results")
            for task in range(40):
                is_hard = arm == "small" and task % 2 == 0
                calls = None if (arm, task) == ("large", 0) else 35 if is_hard or (task < 9 and arm == "large") else 25
                stated = {"stated_cost_usd": cost_usd, "stated_calls": calls, "grader": "imported"}
                log.episode(arm, f"t{task}").end(end_reason="unknown", is_success=not is_hard, **stated)


def scenario(home):
    write_honest(home, "policies-good")
    write_honest(home, "policies-writes", lambda task: True)
    write_honest(home, "policies-some-writes", lambda task: task < 4)
    write_honest(home, "policies-slow", max_p95_latency_s=3.5)
    write_signals(home)
    write_other_agents(home)
    return [each.run_id for each in import_logs(home, *LEADERBOARD.glob("*.csv"))] if LEADERBOARD.exists() else []


def rows(published, run_id, arm, kind):
    found = published.rows("from policies where run_id = ? and arm = ? and kind = ?", run_id, arm, kind)
    return {(row["signal"], row["threshold"]): row for row in found}


def chosen(published, run_id):
    return published.row("from policies where run_id = ? and kind = 'chosen'", run_id)


def section(published, run_id):
    with open_latest(published.home) as release:
        return RunView(read_run(release, run_id)).section("policies").striptags()


def test_a_good_policy_is_recommended_and_pays_for_both_arms(published):
    row = chosen(published, "policies-good")

    expect(row, arm="cheap", then_arm="dear", signal="gave_up", is_recommended=True, agreeing_folds=5)
    expect(row, paired_episodes=40, unpaired_episodes=1, escalated_episodes=20, escalated_with_unknown_writes=0)
    expect(row, success_rate=1, cost_per_task_usd=0.006, episode_p50_ms=2500, episode_p95_ms=4000, silent_failures=0)
    # $0.006 a task would send 5 in 9 tasks to the dear arm at random.
    expect(row, gain_over_mix=1 - (0.5 + 0.5 * 5 / 9))
    assert 0 < row["least_gain_over_mix"] < row["gain_over_mix"]
    assert row["cost_per_task_usd_ci_low"] < 0.006 < row["cost_per_task_usd_ci_high"]
    assert row["success_rate_ci_low"] < 1
    expect(rows(published, "policies-good", "cheap", "tuned")["gave_up", None], successes=40, is_recommended=False)


def test_the_report_names_the_policy_and_labels_the_ceiling(published):
    text = section(published, "policies-good")

    assert "Run cheap first, then dear when the first gives up or hands off." in text
    assert "by +22.2 pt" in text and "Ceilings, not policies" in text and "leaves out up to 1 trial" in text


def test_each_signal_hands_over_its_own_episodes(published):
    fixed = rows(published, "policies-signals", "first", "fixed")

    assert {rule: (row["escalated_episodes"], row["successes"]) for rule, row in fixed.items()} == {
        ("gave_up", None): (1, 3),
        ("ran_out", None): (1, 3),
        ("unfinished", None): (3, 5),
        ("looped", None): (1, 3),
        # The second arm's failure replaces the first's success.
        **{("confidence_below", least): (1, 1) for least in (0.6, 0.7, 0.8, 0.9, 0.95, 1)},
        # A lost attempt, the provider's faults and the judge add no calls.
        **{("calls_over", most): (1, 3) for most in (1, 2, 3)},
    }


def test_an_unknown_cost_or_time_is_null_and_chooses_nothing(published):
    found = published.rows("from policies where run_id = 'policies-signals'")

    assert {(row["cost_usd"], row["gain_over_mix"], row["episode_p50_ms"]) for row in found} == {(None, None, None)}
    assert {row["kind"] for row in found} == {"fixed", "ceiling"}
    assert "Those with a signal have an unknown cost" in section(published, "policies-signals")


def test_no_policy_is_offered_where_the_first_arm_has_always_written(published):
    (ceiling,) = published.rows("from policies where run_id = 'policies-writes' and arm = 'cheap'")
    text = section(published, "policies-writes")

    expect(ceiling, kind="ceiling", escalated_episodes=0, kept_after_writes=20, success_rate=0.5)
    assert "No policy is shown to beat" in text and "would have to be undone" in text


def test_an_episode_that_has_written_keeps_its_own_result(published):
    expect(chosen(published, "policies-some-writes"), escalated_episodes=18, kept_after_writes=2, successes=38)


def test_another_programs_writes_are_read_from_the_state_at_its_finish(published):
    row = rows(published, "policies-program", "program", "fixed")["gave_up", None]

    expect(row, kept_after_writes=1, escalated_episodes=2, escalated_with_unknown_writes=1, success_rate_ci_low=None)


def test_a_policy_that_is_too_slow_for_the_needs_is_not_recommended(published):
    expect(chosen(published, "policies-slow"), verdict="misses_needs", is_recommended=False)
    assert "No policy is recommended." in section(published, "policies-slow")


def test_a_table_of_results_offers_only_the_signals_that_it_shows_and_says_that_writes_are_unknown(published):
    assert list(rows(published, "policies-table", "small", "fixed")) == [("calls_over", 30)]
    assert not rows(published, "policies-table", "large", "fixed")
    expect(chosen(published, "policies-table"), is_recommended=True, escalated_with_unknown_writes=20, cost_usd=240)
    assert "The logs don't show whether small wrote anything" in section(published, "policies-table")


@pytest.mark.skipif(not LEADERBOARD.exists(), reason="../shared/data/leaderboard is absent")
def test_the_leaderboards_cascades_are_reproduced_and_none_is_recommended(published):
    expected, (run_id,) = json.loads((LEADERBOARD / "expected.json").read_bytes()), published.notes[__name__]
    query = "from policies where (run_id, arm, then_arm, kind) = (?, ?, ?, ?) and threshold is not distinct from ?"

    for kind, cascades in (("ceiling", expected["oracle_cascades"]), ("fixed", expected["signal_cascades"])):
        for cascade in cascades:
            row = published.row(query, run_id, cascade["first"], cascade["then"], kind, cascade.get("calls_over"))
            found = row["escalated_episodes"], row["successes"], row["success_rate"], round(row["cost_usd"], 6)
            assert found == tuple(cascade[name] for name in ("escalated", "resolved", "success_rate", "cost_usd"))
    assert chosen(published, run_id)["verdict"] == "not_shown"
