"""The web suite in a real browser, under the real grader."""

import re
from random import Random

import pytest

from exectax.actions import Action
from exectax.specs.loading import load_suite
from tests.support.play import follow_reference, play, resolved

pytestmark = pytest.mark.asyncio(loop_scope="module")

SUITE = load_suite("web")
FIRST_OF = {task.family: task for task in reversed(SUITE.tasks)}
# Two from each site. Between them: search, paging, a new tab, both dialogs, going back, log-in and a long form.
SAMPLE = [
    FIRST_OF[family]
    for family in (
        *("cancel_order", "data_sheet_code"),
        *("door_code", "book_room"),
        *("serial_number", "close_with_patch"),
        *("account_balance", "approve_delivered_value"),
    )
]
MAX_OBSERVATION_CHARS = 1_200


def idle(task, observation):
    yield Action("finish", {"answer": "done"})


def wander(task, observation):
    rng = Random(task.id)
    for _ in range(task.depth):
        ref = rng.choice(re.findall(r"\[(e\d+)\] (?:link|button)", observation.page))
        observation = yield Action("click", {"ref": ref})
    yield Action("finish", {"answer": rng.choice(observation.page.split())})


def dump_the_right_page(task, observation):
    for step in task.reference[:-1]:
        observation = yield resolved(step, observation.page)
    assert task.reference[-1].arguments["answer"] in observation.page
    yield Action("finish", {"answer": observation.page})


@pytest.mark.parametrize(
    "task", [pytest.param(task, id=task.id, marks=() if task in SAMPLE else pytest.mark.slow) for task in SUITE.tasks]
)
async def test_the_reference_passes_cleanly(chromium, task):
    played = await play(SUITE, task, follow_reference, environments=chromium)

    assert played.objection is None
    assert played.steps[0].milestones_met == 0
    assert played.steps[-1].milestones_met == len(task.milestones)
    assert [step for step in played.steps if step.is_error or step.side_effects] == []
    assert max(len(step.observation or "") for step in played.steps) <= MAX_OBSERVATION_CHARS


@pytest.mark.parametrize(
    ("policy", "family"),
    [
        (idle, "cancel_order"),
        (idle, "serial_number"),
        (wander, "set_priority"),
        (wander, "door_code"),
        (dump_the_right_page, "tracking_code"),
        (dump_the_right_page, "room_extension"),
    ],
)
async def test_an_agent_without_skill_fails(chromium, policy, family):
    played = await play(SUITE, FIRST_OF[family], policy, environments=chromium)

    assert played.ending.reason == "finished"
    assert not played.is_success
