"""A clerk of known habits, with each guard on writes. `harness_effect` must give back what was built in.

Of 16 tasks it closes the wrong order in 4, and doubts 2 of those and 2 that it has right.
"""

import duckdb

from exectax.report.harness import guards
from exectax.report.runs import read_runs
from tests.support.bench import run, write_benchmark
from tests.support.guarded_clerk import DECLARED, clerk, closing_tasks
from tests.support.logs import RunLog
from tests.support.provider import ScriptedProvider
from tests.transforms.expecting import expect

RUN, TASKS, CALL_USD = "write-guards", 16, 0.001
GUARDS = {"unguarded": {}, "reads-back": {"read_back": True}, "asks-first": {"write_confidence": 0.8}}


def scenario(home):
    common = {"model": "openai/clerk", "price": {"input": 1, "output": 1}}
    arms = [common | {"name": name} | guard for name, guard in GUARDS.items()]
    with ScriptedProvider(lambda request: clerk(request).but(usage=(900, 100))) as provider:
        folder, conditions = home.root.parent / RUN, ["clean", "deceptive"]
        ran = run(
            write_benchmark(folder, provider, arms, closing_tasks(TASKS), DECLARED, conditions=conditions), home, RUN
        )
    with RunLog(home, "slow-guard") as log:
        for arm, guard in (("quick", []), ("slow", ["read_back"])):
            log.arm(arm, model="scripted/timed", guards=guard)
            for task in range(30):
                episode = log.episode(arm, f"t{task}").call()
                if guard and task == 29:
                    episode.end("void")
                else:
                    episode.step(read_back={"finding": "unreadable", "detail": ""} if guard else None)
                    episode.end(is_success=task % 2 == 0, duration_ms=1000 + 10 * task + 2000 * len(guard))
    unguarded = {line.episode_id: line.task_id for line in ran.lines("episode") if line.arm == "unguarded"}
    lost = {line.episode_id for line in ran.lines("fault") if line.kind == "lost_write"}
    return [int(task[1:]) for episode, task in unguarded.items() if episode in lost]


def effect(published, arm, condition="clean", run_id=RUN):
    return published.row("from harness_effect where run_id = ? and arm = ? and condition = ?", run_id, arm, condition)


def test_read_back_recovers_every_lost_write_and_so_makes_the_wrong_ones_too(published):
    lost = published.notes[__name__]
    wrong = sum(task % 4 == 0 for task in lost)
    right, row = len(lost) - wrong, effect(published, "reads-back", "deceptive")

    assert (right, wrong) == (6, 3)
    expect(
        row,
        success_rate=0.75,
        success_rate_change=right / TASKS,
        silent_failure_rate_change=-right / TASKS,
        side_effect_rate_change=wrong / TASKS,
        cost_per_task_change_usd=len(lost) * CALL_USD / TASKS,
        checked_writes=TASKS + len(lost),
        unchanged_writes=len(lost),
        unchecked_writes=0,
        held_writes=None,
    )
    assert 0 < row["success_rate_change_ci_low"] < right / TASKS < row["success_rate_change_ci_high"]


def test_read_back_changes_nothing_when_no_write_is_lost(published):
    row = effect(published, "reads-back")

    expect(row, success_rate_change=0, side_effect_rate_change=0, cost_per_task_change_usd=0, unchanged_writes=0)
    assert row["success_rate_change_ci_low"] < 0 < row["success_rate_change_ci_high"]


def test_asking_first_stops_half_of_the_harm_at_the_price_of_hand_offs_and_calls(published):
    expect(
        effect(published, "asks-first"),
        side_effect_rate=2 / TASKS,
        side_effect_rate_change=-2 / TASKS,
        silent_failure_rate_change=-2 / TASKS,
        success_rate_change=-2 / TASKS,
        escalation_rate_change=4 / TASKS,
        cost_per_task_change_usd=(TASKS - 4) * CALL_USD / TASKS,  # a hand-off saves the closing call
        held_writes=4,
        checked_writes=None,
    )


def test_a_guards_hand_off_is_a_task_left_undone_and_not_the_models_refusal(published):
    causes = published.rows("from diagnoses where run_id = ? and arm = 'asks-first' and is_escalated", RUN)

    assert [row["primary_cause"] for row in causes] == ["premature_termination"] * 8


def test_intervals_are_paired_and_what_is_unknown_has_none(published):
    row = effect(published, "slow", run_id="slow-guard")

    expect(row, success_rate_change=15 / 29 - 0.5, episode_p50_change_ms=1995, unchecked_writes=29, checked_writes=0)
    assert 1800 < row["episode_p50_change_ms_ci_low"] <= 1995 <= row["episode_p50_change_ms_ci_high"] < 2200
    # Unpaired, two rates of 50% on 30 tasks would leave about 25 points each way.
    assert row["success_rate_change_ci_high"] - row["success_rate_change_ci_low"] < 0.25
    expect(row, side_effect_rate_change=None, side_effect_rate_change_ci_low=None, cost_per_task_change_usd_ci_low=None)


def test_the_report_shows_each_change_with_its_interval_and_what_the_guards_did(published):
    with duckdb.connect() as connection:
        connection.execute(f"attach '{published.home.latest / 'exectax.duckdb'}' as shipped (read_only); use shipped")
        section = guards(next(each for each in read_runs(connection) if each.run_id == RUN))
    (table,) = (table for table in section.tables if table.caption.startswith("asks-first"))
    cells = dict(zip(table.headings, table.rows[0][1], strict=True))

    assert [cells[name].text for name in ("Condition", "Side effects", "Hand-offs")] == [
        "clean",
        "-12.5 pt",
        "+25.0 pt",
    ]
    assert cells["Side effects"].detail.startswith("25.0% → 12.5%; -") and " pt to +" in cells["Side effects"].detail
    assert "asks-first: writes that write_confidence stopped: 8." in section.notes
