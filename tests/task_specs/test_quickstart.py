import pytest

from exectax.actions import Action
from exectax.environments.browser import CONDITIONS
from exectax.specs.loading import load_suite
from tests.support.browser_solver import careful
from tests.support.play import play

pytestmark = pytest.mark.asyncio(loop_scope="module")

SUITE = load_suite("quickstart")


@pytest.mark.parametrize("task", SUITE.tasks, ids=lambda task: task.id)
async def test_the_reference_leads_to_the_answer(chromium, task):
    played = await play(SUITE, task, careful, environments=chromium)

    assert played.objection is None
    assert played.ending.answer in played.steps[-2].observation
    assert all(played.ending.answer not in turn.sees.split() for turn in SUITE.example)


@pytest.mark.slow
@pytest.mark.parametrize("condition", sorted(CONDITIONS))
@pytest.mark.parametrize("task", SUITE.tasks[-2:], ids=lambda task: task.id)
async def test_the_longest_tasks_fit_their_steps_under_every_condition(chromium, task, condition):
    played = await play(SUITE, task, careful, condition, environments=chromium)

    assert played.objection is None
    assert played.faults


async def test_the_example_shows_what_an_agent_really_sees(chromium):
    def follow_example(task, observation):
        for turn in SUITE.example:
            yield Action(turn.action, turn.arguments)

    played = await play(SUITE, SUITE.tasks[-1], follow_example, environments=chromium)

    goal, first_page = SUITE.example[0].sees.split("\n\n")
    assert [first_page, SUITE.example[1].sees] == [step.observation for step in played.steps[:2]]
    assert goal.removeprefix("Task: ") not in [task.goal for task in SUITE.tasks]
    assert not played.is_success
