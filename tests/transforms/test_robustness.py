"""Success under injected faults, by depth and by task."""

from tests.support.logs import RunLog
from tests.transforms.expecting import expect


def scenario(home):
    with RunLog(home, "marts-robustness") as log:
        log.arm("a")
        log.episode("a", "clean-only").call().end(is_success=False)
        for is_hit, is_success in [(True, True), (True, False), (True, False), (False, True)]:
            log.episode("a", "both").call().end()
            flaky = log.episode("a", "both", condition="flaky")
            (flaky.fault() if is_hit else flaky).call().end(is_success=is_success)
        log.episode("a", "both", condition="reworded").call().end()

        clean = log.episode("a", "long").call("wrapped").call().step().call("wrapped").call().step()
        clean.call("wrapped").call().step().call().step().end()
        garbled = log.episode("a", "long", condition="garbled").call().step().call("injected").call("wrapped").call()
        garbled.step().call("wrapped").call("wrapped").call("injected").call().step().call("wrapped").call().end()
    with RunLog(home, "marts-depth") as log:
        log.arm("halves")
        log.arm("other")
        for depth in range(4):
            log.task(f"depth-{depth}", depth=depth, site="shop")
            for trial in range(8):
                log.episode("halves", f"depth-{depth}").end(is_success=trial < 8 / 2**depth)
            log.episode("other", f"depth-{depth}").end()
        log.episode("halves", "no-depth").end(is_success=False)
        log.episode("other", "no-depth")


def test_degradation_is_taken_on_the_tasks_that_both_sides_ran(published):
    row = published.row("from robustness where run_id = 'marts-robustness' and condition = 'flaky'")
    expect(row, shared_tasks=1, clean_success_rate=1, success_rate=0.5, degradation_factor=0.5)
    expect(row, hit_rate=0.75, recovery_rate=1 / 3, cascade_tax=None)


def test_a_reworded_goal_hits_every_episode(published):
    row = published.row("from robustness where run_id = 'marts-robustness' and condition = 'reworded'")
    expect(row, hit_rate=1, recovery_rate=1)


def test_the_cascade_tax_compares_the_steps_after_a_spoiled_reply_with_the_same_clean_steps(published):
    row = published.row("from robustness where run_id = 'marts-robustness' and condition = 'garbled'")
    expect(row, hit_rate=1, later_execution_tax=1.5, clean_later_execution_tax=0.5, cascade_tax=1)


def test_an_agent_that_survives_half_of_its_steps_is_fitted_as_one(published):
    rows = published.rows("from depth_curve where run_id = 'marts-depth' and arm = 'halves' order by depth")
    assert [(row["step_survival"], row["success_rate"], row["fitted_success_rate"]) for row in rows] == [
        (0.5, 0.5**depth, 0.5**depth) for depth in range(4)
    ]


def test_tasks_that_tell_no_arms_apart_are_flagged(published):
    rows = published.rows("from task_results where run_id = 'marts-depth' and arm = 'other'")
    assert {row["task_id"] for row in rows if row["is_solved_by_all"]} == {"depth-0"}
    assert {row["task_id"]: row["arms_scored"] for row in rows if row["is_solved_by_none"]} == {"no-depth": 1}
