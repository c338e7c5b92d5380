"""The choice among policies: what it may see, and how often it is wrong."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from exectax.statistics.handovers import FACTS
from exectax.statistics.mixes import gain_over_mixes
from exectax.statistics.policies import FOLDS, Needs, PolicyStudy
from tests.statistics.policy_simulation import SETTINGS, Setting, chosen_rows, recommended_share, simulate

TASKS = np.arange(100)


def rows_of(cluster=TASKS, needs=None, stopped=(), **facts):
    shape = np.shape(facts["is_success"])
    episodes = {name: np.broadcast_to(np.array(facts.get(name, np.nan), float), shape) for name in FACTS}
    return list(PolicyStudy(episodes, cluster, needs or Needs(), stopped).rows())


def honest_first_arm(*others, **facts):
    """Arm 0 gives up on the half that it fails, and arm 1 solves all at ten times the price."""
    solved, prices = zip((TASKS % 2, 1), (TASKS >= 0, 10), *others, strict=True)
    gave_up = np.zeros((len(solved), len(TASKS)))
    gave_up[0] = TASKS % 2 == 0
    return rows_of(is_success=solved, cost_usd=np.array(prices)[:, None], gave_up=gave_up, **facts)[-1]


@pytest.mark.parametrize("name", ["the same, 100 tasks", "the same, 12 families of up to 40 tasks"])
def test_signals_that_tell_nothing_are_recommended_at_most_one_time_in_twenty(name):
    rows = chosen_rows(SETTINGS[name], 100)

    assert recommended_share(rows) <= 0.05
    assert abs(np.nanmean([row["gain_over_mix"] for row in rows])) < 0.015


def test_a_signal_that_tells_most_failures_is_found():
    rows = chosen_rows(replace(Setting(), noticed=0.8), 20)

    assert recommended_share(rows) >= 0.9
    assert {(row["arm"], row["then_arm"], row["signal"]) for row in rows} == {(0, 1, "confidence_below")}


def test_an_arm_that_ran_a_few_neighbours_among_many_tasks_keeps_its_clusters():
    tasks = np.arange(5000)
    solved = [tasks % 2, tasks >= 0, np.where(tasks < 40, tasks % 4 == 1, np.nan)]
    gave_up = [tasks % 2 == 0, 0 * tasks, 0 * tasks]
    *rows, chosen = rows_of(tasks, is_success=solved, cost_usd=[[1], [10], [20]], gave_up=gave_up)

    assert chosen["verdict"] == "recommended"
    with_the_pilot = [row for row in rows if row["clusters"] == 40]
    assert with_the_pilot and all(row["success_rate_ci_low"] < row["success_rate_ci_high"] for row in with_the_pilot)


def test_the_best_fixed_row_is_overrated_and_the_chosen_row_is_not():
    random = np.random.default_rng(0)
    runs = [list(PolicyStudy(*simulate(Setting(), random), Needs()).rows()) for _ in range(50)]
    best_fixed = [max(row["gain_over_mix"] for row in rows if row["kind"] == "fixed") for rows in runs]

    assert np.mean(best_fixed) > 0.02 > 0.01 > np.mean([rows[-1]["gain_over_mix"] for rows in runs])


def test_a_rule_that_works_in_only_one_family_gets_no_credit_for_that_family():
    family = TASKS // (len(TASKS) // FOLDS)
    is_lucky, is_modest = family == 0, TASKS % 20 == 19
    signals = {"gave_up": [is_lucky, 0 * TASKS], "looped": [is_modest, 0 * TASKS]}
    chosen = rows_of(family, is_success=[0 * TASKS, is_lucky | is_modest], cost_usd=[[0], [1]], **signals)[-1]

    # The lucky family is scored under `looped`, which solves one of its tasks, and the others under `gave_up`.
    assert (chosen["signal"], chosen["agreeing_folds"], chosen["successes"]) == ("gave_up", 4, 1)
    assert chosen["verdict"] == "not_shown"


def test_the_intervals_allow_for_an_arm_that_was_stopped_early():
    rival = (TASKS % 4 > 0, 5.5)
    plain, with_stopped, against_stopped = (honest_first_arm(rival, stopped=arms) for arms in ([], [0], [2]))

    assert with_stopped["success_rate_ci_low"] < plain["success_rate_ci_low"] == against_stopped["success_rate_ci_low"]
    assert max(each["least_gain_over_mix"] for each in (with_stopped, against_stopped)) < plain["least_gain_over_mix"]


def test_the_gain_is_over_the_best_mix_that_a_linear_program_finds():
    random = np.random.default_rng(0)
    for _ in range(20):
        success, cost = random.random((2, 6))
        budget = random.uniform(cost.min(), 1.2)
        best = -linprog(-success, [cost], [budget], [np.ones(6)], [1]).fun

        assert gain_over_mixes(0.5 - success, budget - cost) == pytest.approx(0.5 - best)


@pytest.mark.parametrize(
    ("third_arm", "verdict"),
    [
        ((TASKS % 4 == 0, 5), "recommended"),
        ((TASKS >= 0, 2), "not_shown"),
        ((TASKS % 50 > 0, 1.5), "not_shown"),
        ((TASKS >= 0, np.nan), "not_shown"),
        ((TASKS % 4 == 0, np.nan), "recommended"),
        ((np.where(TASKS < 30, TASKS % 4 == 0, np.nan), 5), "recommended"),
        ((np.where(TASKS < 4, 0, np.nan), 5), "too_few"),
    ],
    ids=["weak", "better", "nearly as good", "strong, unpriced", "weak, unpriced", "stopped", "barely begun"],
)
def test_a_policy_must_beat_an_arm_that_it_does_not_use(third_arm, verdict):
    assert honest_first_arm(third_arm)["verdict"] == verdict


def test_an_arm_with_only_the_easy_tasks_is_compared_on_those():
    is_hard = TASKS >= 40
    solved = [~is_hard & (TASKS % 2 == 1), ~is_hard, np.where(is_hard, np.nan, TASKS % 4 > 0)]
    gave_up = [1 - solved[0], 0 * TASKS, 0 * TASKS]
    rows = rows_of(is_success=solved, cost_usd=[[1], [10], [1]], gave_up=gave_up)
    (row,) = [row for row in rows if (row["arm"], row["then_arm"], row["kind"]) == (0, 1, "fixed")]

    # It solves 40% for $9. The third arm's 75% for $1 is of the easy tasks, where the policy solves all for $6.
    assert 0 < row["gain_over_mix"] < 0.05


@pytest.mark.parametrize(
    ("needs", "verdict"),
    [
        (Needs(min_success_rate=1, max_p95_latency_s=2, max_silent_failure_rate=0), "recommended"),
        (Needs(max_p95_latency_s=1.5), "misses_needs"),
        (Needs(barred_arms=frozenset([1])), "misses_needs"),
    ],
)
def test_a_policy_that_misses_the_needs_is_not_recommended(needs, verdict):
    assert honest_first_arm(needs=needs, duration_ms=1000, is_silent_failure=0)["verdict"] == verdict


def test_a_need_that_cannot_be_judged_is_not_met():
    assert honest_first_arm(needs=Needs(max_p95_latency_s=60))["verdict"] == "misses_needs"


@pytest.mark.parametrize(("won", "verdict"), [(5, "not_shown"), (6, "recommended")])
def test_a_lead_on_a_few_tasks_must_pass_the_exact_test(won, verdict):
    tasks = np.arange(2 * won)
    solved = [tasks % 2, 1 - tasks % 2]

    assert rows_of(tasks, is_success=solved, cost_usd=0, gave_up=solved[::-1])[-1]["verdict"] == verdict


def test_merging_many_clusters_keeps_their_count_and_nearly_their_interval():
    solved = np.random.default_rng(0).random((2, 3000)) < 0.3
    row = rows_of(np.arange(3000), is_success=solved, cost_usd=1)[0]

    assert row["clusters"] == 3000
    assert row["success_rate_ci_high"] - row["success_rate"] == pytest.approx(1.96 * (0.25 / 3000) ** 0.5, rel=0.1)
