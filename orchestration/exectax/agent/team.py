"""The built-in agent: one model alone, or a coordinator and its workers in one shared environment."""

from collections.abc import Callable, Sequence
from functools import cache

from pydantic import Field, create_model

from exectax.actions import FINISH, ActionSpec, Arguments
from exectax.agent.connection import Connection
from exectax.agent.conversation import Conversation
from exectax.agent.ending import CutShort, Ending, ending_of
from exectax.agent.guards import guards_for
from exectax.agent.guards.escalate_below import EscalateBelow
from exectax.agent.loop import Guard, run_agent
from exectax.agent.workplace import Move, Workplace
from exectax.environments.base import Observation
from exectax.specs.benchmark import Arm

DELEGATE = "delegate"
ALONE = "You carry out a task, one action at a time."
COORDINATOR = (
    "You coordinate {workers} worker(s), who share one environment and can: {actions}. You can't act yourself. "
    "Split the task, delegate each part with every fact that it needs, and finish when all of it is done."
)
WORKER = "You carry out one part of a larger task, one action at a time. When you finish, your answer is your report."


@cache
def _delegate_action(workers: int) -> ActionSpec:
    model = create_model("Delegation", __base__=Arguments, worker=(int, Field(ge=1, le=workers)), subtask=(str, ...))
    return ActionSpec.of(DELEGATE, f"Give a subtask to a worker (1 to {workers}) and wait for the report.", model)


class _Team:
    def __init__(self, arm: Arm, connection: Connection, workplace: Workplace) -> None:
        self._arm = arm
        self._connection = connection
        self._workplace = workplace
        self._workers: dict[str, tuple[Conversation, list[Guard]]] = {}
        self._delegations = 0

    async def run(self, first: Observation) -> Ending:
        workplace = self._workplace
        if self._arm.team is None:
            conversation = self._conversation(None, ALONE, lambda: workplace.actions)
            guards = guards_for(conversation, workplace)
            conversation.begin(workplace.goal, first, workplace.scene.suite.example)
            return await run_agent(conversation, workplace, workplace.act, guards)
        workers = self._arm.team - 1
        role = COORDINATOR.format(workers=workers, actions=", ".join(a.name for a in workplace.working_actions))
        actions = [_delegate_action(workers), *workplace.closing_actions]
        conversation = self._conversation("coordinator", role, lambda: actions)
        conversation.begin(workplace.goal, first)
        return await run_agent(conversation, workplace, self._coordinate, guards_for(conversation, workplace))

    def _conversation(self, agent: str | None, role: str, actions: Callable[[], Sequence[ActionSpec]]) -> Conversation:
        scene = self._workplace.scene
        role = f"{role}\n\n{scene.suite.instructions}".strip()
        return Conversation(self._arm, self._connection, self._workplace.journal, scene.faults, role, actions, agent)

    async def _coordinate(self, move: Move) -> Observation | Ending:
        if move.action.name != DELEGATE:
            return await self._workplace.act(move)
        # Messages have a limit of their own, so that a team gets as many actions as a lone agent does.
        self._delegations += 1
        if self._delegations > self._workplace.scene.suite.max_steps:
            raise CutShort("step_limit", f"not finished in {self._delegations - 1} delegations")
        self._workplace.note(move, Observation(""))
        worker = f"worker-{move.action.arguments['worker']}"
        report = await self._work(worker, move.action.arguments["subtask"])
        return Observation(f"{worker} reports {'done' if report.is_claimed_success else 'not done'}: {report.answer}")

    async def _work(self, worker: str, subtask: str) -> Ending:
        """Workers take turns, which keeps an episode replayable, and remember only their own subtasks."""
        workplace = self._workplace
        if worker not in self._workers:
            conversation = self._conversation(worker, WORKER, lambda: [*workplace.working_actions, FINISH])
            guards = [guard for guard in guards_for(conversation, workplace) if not isinstance(guard, EscalateBelow)]
            self._workers[worker] = conversation, guards
        conversation, guards = self._workers[worker]
        conversation.begin(subtask, Observation("", workplace.page))
        return await run_agent(conversation, workplace, self._act_or_report, guards)

    async def _act_or_report(self, move: Move) -> Observation | Ending:
        if report := ending_of(move.action):
            self._workplace.note(move, Observation(""))
            return report
        return await self._workplace.act(move)


async def run_team(arm: Arm, connection: Connection, workplace: Workplace, first: Observation) -> Ending:
    return await _Team(arm, connection, workplace).run(first)
