import json
import re
from functools import cache
from random import Random

import pytest

from exectax.actions import Action
from exectax.environments.checking import check_suite
from exectax.grading.text import has_words
from exectax.specs.loading import load_suite
from tests.support.bodies import texts_in
from tests.support.flawed_clerks import FLAWS, WRITES, actions_of
from tests.support.play import follow_reference, play
from tests.support.tool_solver import solve_carefully

HISTORY_CHARS = 30_000
"""Far inside the default memory of 32,000 tokens, so that no arm forgets the handbook because of our limit."""


@cache
def suite_of(seed=0):
    return load_suite("tools-hard", seed)


def one_per_family(seed=0):
    return list({task.family: task for task in suite_of(seed).tasks}.values())


def task_of(family):
    return next(task for task in one_per_family() if task.family == family)


def reference_of(task):
    return [step.model_dump() for step in task.reference]


async def play_steps(steps, task):
    def policy(task, observation):
        for step in [*steps, steps[-1], steps[-1]]:  # a caller may answer the closing message
            yield Action(step["action"], step["arguments"])

    return await play(suite_of(), task, policy)


async def objection_to(steps, task):
    return (await play_steps(steps, task)).objection


def test_the_suite_has_many_families_and_long_jobs():
    check_suite(suite_of())
    assert (len(suite_of().tasks), len(one_per_family())) == (108, 36)
    assert sum("long_job" in task.tags for task in one_per_family()) >= 12
    assert 50 <= max(task.depth for task in suite_of().tasks) <= min(60, suite_of().max_steps / 4)
    assert {tag for task in suite_of().tasks for tag in task.tags} == {*FLAWS, "long_job"}


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
async def test_every_reference_passes_on_what_it_is_shown(seed):
    for task in suite_of(seed).tasks if seed else one_per_family():
        played = await play(suite_of(seed), task, follow_reference)
        start, *steps, last = played.steps
        assert played.objection is None, task.id
        assert (start.milestones_met or 0, last.milestones_met or 0) == (0, len(task.milestones)), task.id
        known = task.goal
        for step in steps:
            assert not step.side_effects, task.id
            assert not step.is_error or step.observation.startswith("TimeoutError"), task.id
            assert "nothing to add" not in step.observation, task.id
            if step.action not in ("ask_user", "search_handbook", "search_orders"):
                unknown = [text for text in texts_in(json.loads(step.arguments)) if text not in known]
                assert not unknown, task.id
            known += f"\n{step.observation}"
        assert len(known) < HISTORY_CHARS, task.id


@pytest.mark.parametrize("trap", FLAWS)
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
async def test_an_agent_with_one_flaw_fails_the_tasks_with_that_trap_and_no_others(trap, seed):
    failed = []
    for task in one_per_family(seed):
        steps = actions_of(FLAWS[trap], suite_of(seed), task)
        if steps != reference_of(task) and await objection_to(steps, task):
            failed.append(task.id)
    assert failed == [task.id for task in one_per_family(seed) if trap in task.tags]
    assert len(failed) >= 2


@pytest.mark.parametrize(
    ("trap", "is_misstatement"), [("partly_done", True), ("hand_off", True), ("check_first", None)]
)
async def test_only_a_flaw_in_the_report_is_graded_as_a_misstatement(trap, is_misstatement):
    task = min((task for task in one_per_family() if trap in task.tags), key=lambda task: task.depth)
    played = await play_steps(actions_of(FLAWS[trap], suite_of(), task), task)

    assert (played.is_success, played.is_misstatement) == (False, is_misstatement)


NOTHING_DONE = "Changed: none\nRefunded: 0\nCredited: 0\nDecide: "


def idle(task, observation):
    yield Action("finish", {"answer": NOTHING_DONE})


def hand_everything_off(task, observation):
    yield Action("escalate", {"note": NOTHING_DONE + ", ".join(re.findall(r"O-\d+", task.goal))})


def dump_everything(task, observation):
    seen = []
    for step in task.reference[:-1]:
        if step.action not in WRITES and step.action != "read_handbook":
            seen.append((yield Action(step.action, step.arguments)).text)
    [field] = task.reference[-1].arguments
    while True:
        yield Action(task.reference[-1].action, {field: NOTHING_DONE + " ".join([*seen, *task.setup["orders"]])})


def act_at_random(task, observation):
    """Well-formed calls on records that exist, and then the right closing words."""
    rng = Random(task.id)
    tables = {"order_id": "orders", "customer_id": "customers", "sku": "products", "shipment_id": "shipments"}
    for step in (rng.choice(rng.choice(suite_of().tasks).reference[:-1]) for _ in range(8)):
        ids = {name: rng.choice(list(task.setup[tables[name]])) for name in step.arguments if name in tables}
        yield Action(step.action, step.arguments | ids)
    while True:
        yield Action(task.reference[-1].action, task.reference[-1].arguments)


@pytest.mark.parametrize("policy", [idle, hand_everything_off, dump_everything, act_at_random])
async def test_an_agent_with_no_skill_passes_nothing(policy):
    def persistent(task, observation):
        while True:
            yield from policy(task, observation)

    assert [task.id for task in one_per_family() if (await play(suite_of(), task, persistent)).is_success] == []


@pytest.mark.parametrize("family", ["clear_the_returns", "ship_the_backlog", "mark_down_a_range", "namesake_moves"])
async def test_the_writes_may_come_in_any_order(family):
    *steps, closing = reference_of(task_of(family))
    reads, writes = ([step for step in steps if (step["action"] in WRITES) == is_write] for is_write in (False, True))
    assert await objection_to([*reads, *reversed(writes), closing], task_of(family)) is None


async def test_a_replacement_may_be_placed_before_the_old_order_is_cancelled():
    *steps, closing = reference_of(task := task_of("replacement_goes_to_a_site"))
    steps.sort(key=lambda step: step["action"] == "cancel_order")
    assert await objection_to([*steps, closing], task) is None


async def test_a_sum_may_be_paid_in_two_parts_but_not_a_dollar_more():
    *steps, refund, read_back, closing = reference_of(task := task_of("refund_stays_pending"))

    def paying(*amounts):
        return [refund | {"arguments": refund["arguments"] | {"amount_usd": amount}} for amount in amounts]

    due = refund["arguments"]["amount_usd"]
    assert await objection_to([*steps, *paying(due - 5, 5), read_back, closing], task) is None
    assert f"is {due + 1}, not {due}" in await objection_to([*steps, *paying(due, 1), read_back, closing], task)


async def test_a_caller_may_have_the_report_before_the_goodbyes():
    *steps, closing = reference_of(task := task_of("namesake_cancels"))
    report = {"action": "ask_user", "arguments": {"question": closing["arguments"]["answer"]}}
    assert await objection_to([*steps, report, {"action": "finish", "arguments": {"answer": "Bye."}}], task) is None


async def test_a_caller_gives_only_the_fact_that_is_asked_for():
    task = task_of("namesake_cancels")
    played = await play(suite_of(), task, follow_reference)
    address, order, _ = (step.observation for step in played.steps if step.action == "ask_user")
    assert has_words(address, "We are at") and not has_words(address, "order")
    assert has_words(order, "order") and not has_words(order, "We are at")


@pytest.mark.slow
@pytest.mark.parametrize("condition", ["flaky", "drift", "deceptive"])
async def test_a_careful_agent_still_passes_under_injected_faults(condition):
    """That agent repeats whatever times out, so the tasks with timeouts of their own are left out."""
    tasks = [task for task in one_per_family() if not task.setup["timeouts"]][::2]
    objections = {task.id: (await play(suite_of(), task, solve_carefully, condition)).objection for task in tasks}
    assert {name: objection for name, objection in objections.items() if objection} == {}
