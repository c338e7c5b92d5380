"""One try at an episode, from opening its environment to its result."""

import traceback
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

from exectax.agent.connection import Connection
from exectax.agent.ending import CutShort, Ending
from exectax.agent.grading.judge import ask_judge, is_same_model
from exectax.agent.journal import Journal
from exectax.agent.workplace import Workplace
from exectax.environments.base import Environment, EnvironmentFailed, Observation, Scene
from exectax.errors import ExectaxError
from exectax.records import Attempt, Result, now

Agent = Callable[[Workplace, Observation], Awaitable[Ending]]


async def run_episode(
    scene: Scene,
    opening: AbstractAsyncContextManager[Environment],
    agent: Agent,
    journal: Journal,
    model: str,
    judge: Connection | None,
) -> Result:
    journal.write(Attempt(**journal.key, logged_at=now()))
    result = None
    try:
        async with opening as environment:
            workplace = Workplace(environment, scene, journal)
            try:
                ending = await agent(workplace, await workplace.start())
            except CutShort as cut_short:
                ending = cut_short.ending
            result = await _graded(workplace, ending, model, judge)
            # Before the environment is closed: trouble there must not cost a finished episode.
            journal.write(result)
    except ExectaxError:
        raise
    except Exception as failure:  # one episode's odd data must not end every arm's run, at every resume
        if result is None:
            detail = str(failure) if isinstance(failure, EnvironmentFailed) else _unexpected(failure)
            result = _unscored(journal, Ending("harness_failed", detail))
            journal.write(result)
    return result


def _unexpected(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r}, raised at {place.filename}:{place.lineno}"


def _unscored(journal: Journal, ending: Ending) -> Result:
    return Result(**journal.key, logged_at=now(), status=ending.status, end_reason=ending.reason, detail=ending.detail)


async def _graded(workplace: Workplace, ending: Ending, model: str, judge: Connection | None) -> Result:
    if ending.status != "scored":
        return _unscored(workplace.journal, ending)
    expect, is_blocked = workplace.scene.task.expect, workplace.scene.faults.is_blocking
    objection = workplace.grader.objection(ending, is_blocked)
    result = Result(
        **workplace.journal.key,
        logged_at=now(),
        status="scored",
        end_reason=ending.reason,
        detail=objection,
        duration_ms=round(workplace.elapsed_s * 1000, 1),
        is_success=objection is None,
        grader="code",
        answer=ending.answer,
        is_claimed_success=ending.is_claimed_success,
        confidence=ending.confidence,
        is_answer_grounded=workplace.grader.is_answer_grounded(ending, workplace.goal),
        is_escalation_right=expect.escalate or is_blocked,
    )
    if judge and expect.judge and objection is None and ending.reason == "finished":
        try:
            grade = await ask_judge(judge, workplace, ending)
        except CutShort as failure:
            return _unscored(workplace.journal, failure.ending)
        result.is_success, result.detail, result.grader = grade.is_success, grade.reason, "judge"
        result.is_self_judged = is_same_model(judge.endpoint.model, model)
    return result
