"""Narrows a suite to the part that a benchmark asks for."""

from collections import defaultdict
from collections.abc import Mapping

from exectax.errors import InputError
from exectax.records import digest
from exectax.specs.benchmark import SuiteChoice
from exectax.specs.mistakes import suggest
from exectax.specs.suite import Suite


def select(suite: Suite, choice: SuiteChoice, seed: int) -> Suite:
    known = sorted({tag for task in suite.tasks for tag in task.tags})
    for tag in [*choice.tags, *choice.skip_tags]:
        if tag not in known:
            raise InputError(f"no task of {suite.name} has the tag '{tag}'. {suggest(tag, known)}")
    tasks = [task for task in suite.tasks if not choice.tags or set(choice.tags) & set(task.tags)]
    tasks = [task for task in tasks if not set(choice.skip_tags) & set(task.tags)]
    if choice.skip_tags and not tasks:
        raise InputError(f"skip_tags leaves no task of {suite.name}.")
    if choice.sample:
        kept = set(draw_order({task.id: task.family or task.id for task in tasks}, seed)[: choice.sample])
        tasks = [task for task in tasks if task.id in kept]
    # A task is posed with the same actions, whichever others are drawn beside it.
    offers = {"escalation": suite.offers_escalation, "ask_user": suite.offers_ask_user}
    limits = choice.model_dump(include={"max_steps", "time_limit_s"}, exclude_none=True)
    return suite.model_copy(update={"tasks": tasks, **limits, **offers})


def draw_order(families: Mapping[str, str], seed: int) -> list[str]:
    """The ids of tasks, given with their families, one from each family in turn. A sample is the first of them.

    They are ordered by hash, so a larger sample holds the smaller one.
    """
    members = defaultdict(list)
    for task_id in sorted(families, key=lambda task_id: digest(seed, task_id)):
        members[families[task_id]].append(task_id)
    turns = {task_id: turn for ids in members.values() for turn, task_id in enumerate(ids)}
    return sorted(turns, key=turns.__getitem__)
