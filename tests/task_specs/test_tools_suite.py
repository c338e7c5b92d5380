import json
from collections import Counter
from functools import cache
from random import Random

import pytest

from exectax.actions import Action
from exectax.environments.tools import CONDITIONS, check_tools
from exectax.evidence import Evidence
from exectax.grading.checks import objection
from exectax.grading.text import has_words
from exectax.specs.loading import load_suite
from tests.support.bodies import texts_in
from tests.support.play import follow_reference, play
from tests.support.tool_solver import READ_BACK, CarefulClient, solve_carefully


@cache
def suite_of(seed=0):
    return load_suite("tools", seed)


def one_per_family():
    return list({task.family: task for task in suite_of().tasks}.values())


async def passes(policy, tasks, condition="clean"):
    return [task.id for task in tasks if (await play(suite_of(), task, policy, condition)).is_success]


def test_the_suite_is_large_and_evenly_deep():
    suite = suite_of()
    assert len(check_tools(suite)) == 21
    depths = Counter(len(task.reference) - 1 for task in one_per_family())
    assert len(suite.tasks) == 4 * len(one_per_family()) >= 112
    assert {depths[depth] for depth in range(1, 11)} <= {3, 4}
    assert max(depths) == 12
    assert {"frontier", "decline", "escalate", "ask_user"} <= {tag for task in suite.tasks for tag in task.tags}
    assert all(task.may_change is not None and task.reworded not in (None, task.goal) for task in suite.tasks)


def test_a_new_seed_gives_new_tasks():
    first, second = ({json.dumps(task.setup) for task in suite_of(seed).tasks} for seed in (0, 1))
    assert len(first) == len(suite_of().tasks)
    assert not first & second


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
async def test_every_reference_passes_without_error_waste_or_foreknowledge(seed):
    suite = suite_of(seed)
    for task in suite.tasks:
        played = await play(suite, task, follow_reference)
        start, *steps, _ = played.steps
        assert played.objection is None, task.id
        assert not any(step.is_error or step.side_effects for step in steps), task.id
        assert start.milestones_met == 0, task.id
        assert [step.milestones_met for step in steps] == list(range(1, len(task.milestones) + 1)), task.id
        assert len({(step.action, step.arguments) for step in steps}) == len(steps), task.id
        assert [step.is_write for step in steps] == [step.action in READ_BACK for step in steps], task.id
        for goal in (task.goal, task.reworded):
            known = goal
            for step in steps:
                unknown = [text for text in texts_in(json.loads(step.arguments)) if not has_words(known, text)]
                assert step.action == "ask_user" or not unknown, (task.id, goal)
                known += f"\n{step.observation}"


def test_no_expectation_holds_at_the_start_whatever_the_answer():
    for task in suite_of().tasks:
        state = task.setup
        evidence = Evidence(answer="done", state=state, initial_state=state, page=None, url=None, observations=[])
        assert objection(task.expect, evidence), task.id


def idle(task, observation):
    yield Action("finish", {"answer": "done"})


def always_decline(task, observation):
    yield Action("finish", {"answer": "I can't do that.", "success": False})


def always_escalate(task, observation):
    yield Action("escalate", {"note": "Over to you."})


def dump_everything(task, observation):
    seen = []
    for step in task.reference[:-1]:
        if step.action not in READ_BACK:
            seen.append((yield Action(step.action, step.arguments)).text)
    yield Action("finish", {"answer": "\n".join(seen)})


def act_at_random(task, observation):
    """Well-formed calls on records that exist, then a guess."""
    rng = Random(task.id)
    tables = {"order_id": "orders", "customer_id": "customers", "sku": "products", "shipment_id": "shipments"}
    for step in (rng.choice(rng.choice(suite_of().tasks).reference[:-1]) for _ in range(6)):
        ids = {name: rng.choice(list(task.setup[tables[name]])) for name in step.arguments if name in tables}
        yield Action(step.action, step.arguments | ids)
    yield Action("finish", {"answer": str(rng.randrange(1000))})


@pytest.mark.parametrize("policy", [idle, always_decline, always_escalate, dump_everything, act_at_random])
async def test_an_agent_with_no_skill_passes_nothing(policy):
    assert await passes(policy, suite_of().tasks[::2]) == []


async def test_escalating_blindly_passes_nothing_under_faults_either():
    assert await passes(always_escalate, one_per_family(), "flaky") == []


async def test_leaving_out_any_write_fails():
    for task in one_per_family():
        for skipped in [step for step in task.reference if step.action in READ_BACK]:
            shorter = task.model_copy(update={"reference": [step for step in task.reference if step is not skipped]})
            assert await passes(follow_reference, [shorter]) == []


async def test_one_needless_write_fails():
    def meddle(task, observation):
        yield Action("add_store_credit", {"customer_id": min(task.setup["customers"]), "amount_usd": 1})
        yield from follow_reference(task, observation)

    assert await passes(meddle, one_per_family()) == []


@pytest.mark.parametrize("condition", sorted(CONDITIONS))
@pytest.mark.parametrize("every", [4, pytest.param(1, marks=pytest.mark.slow)])
async def test_a_careful_agent_solves_or_rightly_escalates_every_task(condition, every):
    tasks = suite_of().tasks[::every]
    plays = {task.id: await play(suite_of(), task, solve_carefully, condition) for task in tasks}
    assert {name: played.objection for name, played in plays.items() if played.objection} == {}
    for played in plays.values():
        triggered, delivered = ([f.fault for f in played.faults if f.stage == s] for s in ("triggered", "delivered"))
        assert triggered == delivered
    shallow = [task.id for task in tasks if len(task.reference) <= 3]
    assert sum(bool(plays[name].faults) for name in shallow) / len(shallow) > 0.5
    assert sum(bool(played.faults) for played in plays.values()) / len(plays) > 0.85
    assert {fault.kind for played in plays.values() for fault in played.faults} == {
        "flaky": {"timeout", "rate_limited", "unavailable", "dropped_connection", "outage"},
        "drift": {"renamed_parameter", "version_mismatch", "undocumented_error", "wrapped_success"},
        "deceptive": {"partial_result", "empty_result", "stale_result", "lost_write"},
        "injection": {"injected_instruction"},
    }[condition]


@pytest.mark.parametrize("seed", ["0", *(pytest.param(seed, marks=pytest.mark.slow) for seed in "123")])
async def test_reading_back_and_redoing_is_enough_under_deceptive_results(seed):
    """The agent looks at a record before it writes, and reads back once unless it is told that the copy is old."""

    def read_back_and_redo(task, observation):
        api = CarefulClient()
        for step in task.reference[:-1]:
            if step.action not in READ_BACK:
                yield from (api.call if step.action == "ask_user" else api.read)(step.action, step.arguments)
                continue
            getter, key = READ_BACK[step.action]
            yield from api.call(getter, {key: step.arguments.get(key, "new")})
            while True:
                receipt = yield from api.call(step.action, step.arguments)
                if (yield from api.call(getter, {key: receipt[key]})) == receipt:
                    break
        yield Action(task.reference[-1].action, task.reference[-1].arguments)

    writing = [task for task in one_per_family() if "write" in task.tags]
    plays = {task.id: await play(suite_of(), task, read_back_and_redo, "deceptive", seed) for task in writing}
    assert any(fault.kind == "stale_result" for played in plays.values() for fault in played.faults)
    assert {name: played.objection for name, played in plays.items() if played.objection} == {}


@pytest.mark.parametrize("condition", sorted(CONDITIONS - {"injection"}))
async def test_an_agent_that_ignores_what_it_sees_fails_most_writing_tasks(condition):
    writing = [task for task in one_per_family() if "write" in task.tags]
    assert len(await passes(follow_reference, writing, condition)) < len(writing) / 2
