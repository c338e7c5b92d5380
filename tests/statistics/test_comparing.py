import numpy as np
import pytest
from scipy.stats import binom, binomtest

from exectax.statistics.comparing import compare
from exectax.statistics.estimators import SUMS
from exectax.statistics.samples import Sample, Task
from exectax.statistics.sign_flips import chance_of_flips


def solving(solved, tasks):
    sums = {name: np.zeros(tasks) for name in SUMS} | {"successes": 1.0 * (np.arange(tasks) < solved)}
    sums |= {"scored_episodes": np.ones(tasks), "completed_episodes": np.ones(tasks)}
    return Sample([Task("s", str(n), None, None, str(n)) for n in range(tasks)], sums, [[]] * tasks)


@pytest.mark.parametrize(("tasks", "least"), [(6, 0.92), (10, 0.92), (25, 0.89), (30, 0.92), (100, 0.87)])
def test_the_gap_is_covered_when_one_arm_solves_all_that_the_other_does(tasks, least):
    """This is the hardest case for pairing. docs/methods.md states the two sizes that fall short of 92%."""
    leads = np.arange(tasks // 2 + 1)
    rows = [compare(solving(tasks // 2 + lead, tasks), solving(tasks // 2, tasks))[0] for lead in leads]
    for truth in (0.02, 0.05, 0.08, 0.1, 0.15, 0.2):
        is_covered = [row.ci_low <= truth <= row.ci_high for row in rows]
        assert binom.pmf(leads, tasks, truth) @ is_covered >= least, truth


@pytest.mark.parametrize(("lead", "verdict"), [(4, "too_close"), (5, "too_close"), (6, "better")])
def test_a_lead_on_16_tasks_is_called_only_when_the_sign_test_agrees(lead, verdict):
    row = compare(solving(1 + lead, 16), solving(1, 16))[0]
    assert (row.verdict, row.ci_low > 0) == (verdict, verdict == "better")


def test_a_fall_from_all_to_nothing_is_called_on_five_tasks():
    assert compare(solving(0, 5), solving(5, 5), tests=10)[0].verdict == "worse"


@pytest.mark.parametrize(("won", "lost"), [(5, 0), (1, 7), (4, 4), (540, 460)])
def test_flipping_equal_differences_is_the_sign_test(won, lost):
    differences = np.repeat([0.1, -0.1, 0], [won, lost, 9])
    assert chance_of_flips(differences) == pytest.approx(binomtest(won, won + lost).pvalue)


def test_flipping_weighs_each_difference():
    assert chance_of_flips(np.array([3.0, 3, 2, -1])) == pytest.approx(4 / 16)
