"""The references of `web-hard` in a real browser, under the real grader."""

import re

import pytest

from exectax.specs.loading import load_suite
from tests.support.play import follow_reference, play

pytestmark = pytest.mark.asyncio(loop_scope="module")

SUITE = load_suite("web-hard")
QUICK = "replace_room"  # it has the handbook, a form that times out, and a dialog


@pytest.mark.parametrize(
    "task",
    [
        pytest.param(task, id=task.id, marks=() if task.family == QUICK else pytest.mark.slow)
        for task in SUITE.tasks[:: SUITE.instances]
    ],
)
async def test_the_reference_passes_with_only_what_it_was_shown(chromium, task):
    played = await play(SUITE, task, follow_reference, environments=chromium)
    shown = [step.observation for step in played.steps[:-1]]

    assert played.objection is None
    assert played.steps[-1].milestones_met == len(task.milestones)
    assert all("HTTP 504" in step.observation for step in played.steps if step.is_error)
    assert "More below" in shown[1] and "More below" not in shown[2], "the reference reads the whole handbook"
    for number, step in enumerate(task.reference, 1):
        for id in re.findall(r"\d{4}", step.arguments.get("url", "")):
            assert id in task.goal + "".join(shown[:number]), f"step {number} goes to a record that it wasn't shown"
