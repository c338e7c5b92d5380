"""An environment with its rules: what may be done and for how long. Every step is graded and logged here."""

import time
from dataclasses import dataclass

from exectax.actions import ESCALATE, FINISH, Action, ActionSpec
from exectax.agent.ending import CutShort, Ending, ending_of
from exectax.agent.grading.grader import Grader
from exectax.agent.journal import Journal
from exectax.environments.base import Environment, Observation, Scene
from exectax.records import Step, canonical


@dataclass(frozen=True)
class Move:
    """An action, and where it came from."""

    action: Action
    call: int | None = None
    agent: str | None = None


def shown(observation: Observation) -> str:
    return "\n".join(filter(None, (observation.text, observation.page)))


class Workplace:
    grader: Grader

    def __init__(self, environment: Environment, scene: Scene, journal: Journal) -> None:
        self.scene = scene
        self.journal = journal
        self.steps_left = scene.suite.max_steps
        self.page = ""
        self._environment = environment
        self._started = time.perf_counter()
        self._offers_escalation = scene.suite.offers_escalation or scene.faults.condition == "flaky"

    @property
    def goal(self) -> str:
        task = self.scene.task
        return (self.scene.faults.condition == "reworded" and task.reworded) or task.goal

    @property
    def closing_actions(self) -> list[ActionSpec]:
        return [FINISH, ESCALATE] if self._offers_escalation else [FINISH]

    @property
    def working_actions(self) -> list[ActionSpec]:
        offered = self.scene.suite.actions
        return [action for action in self._environment.actions if offered is None or action.name in offered]

    @property
    def actions(self) -> list[ActionSpec]:
        return self.working_actions + self.closing_actions

    @property
    def elapsed_s(self) -> float:
        return time.perf_counter() - self._started

    def enforce_limits(self) -> None:
        suite = self.scene.suite
        if self.steps_left <= 0:
            raise CutShort("step_limit", f"not finished in {suite.max_steps} steps")
        if self.elapsed_s - self.journal.lost_s > suite.time_limit_s:
            raise CutShort("time_limit", f"not finished in {suite.time_limit_s:g} s")

    async def start(self) -> Observation:
        observation = await self._environment.start()
        self.grader = Grader(self.scene.task, await self._environment.world())
        self.page = observation.page
        changes = self.grader.advance(self.grader.world, shown(observation))
        self._log(Move(Action("start")), observation, changes, screenshot=await self._screenshot())
        self._started = time.perf_counter()
        return observation

    async def act(self, move: Move) -> Observation | Ending:
        self.enforce_limits()
        self.steps_left -= 1
        if ending := ending_of(move.action):
            changes = self.grader.advance(await self._environment.world(), None, ending.answer)
            self._log(move, Observation(""), changes)
            return ending
        started = time.perf_counter()
        observation = await self._environment.act(move.action)
        world = await self._environment.world()
        environment_ms = round((time.perf_counter() - started) * 1000, 1)
        self.page = observation.page or self.page
        changes = self.grader.advance(world, shown(observation))
        self._log(move, observation, changes, environment_ms=environment_ms, screenshot=await self._screenshot())
        return observation

    def hold_back(self, move: Move, guard: str, text: str) -> Observation:
        """A guard answers in the environment's place. It costs a step, so that no guard can loop for ever."""
        self.enforce_limits()
        self.steps_left -= 1
        return self.note(move, Observation(text), guard)

    def note(self, move: Move, observation: Observation, guard: str | None = None) -> Observation:
        """Logs a step that never reaches the environment."""
        self._log(move, observation, None if self.grader.world.state is None else [], guard=guard)
        return observation

    async def _screenshot(self) -> str | None:
        keep = self.journal.keep_screenshot
        picture = await self._environment.screenshot() if keep else None
        return keep(self.journal.next_step, picture) if keep and picture else None

    def _log(
        self,
        move: Move,
        observation: Observation,
        changes: list[str] | None,
        *,
        guard: str | None = None,
        environment_ms: float | None = None,
        screenshot: str | None = None,
    ) -> None:
        side_effects = self.grader.side_effects()
        self.journal.step(
            Step(
                **self.journal.key,
                step=self.journal.next_step,
                call=move.call,
                agent=move.agent,
                action=move.action.name,
                arguments=canonical(move.action.arguments),
                target=observation.target,
                observation=shown(observation) or None,
                is_error=observation.is_error,
                is_transient=observation.is_transient if observation.is_error else None,
                is_write=observation.is_write,
                state_hash=self.grader.state_hash,
                changes=changes,
                milestones_met=self.grader.milestones_met,
                side_effects=None if side_effects is None else len(side_effects),
                guard=guard,
                environment_ms=environment_ms,
                screenshot=screenshot,
            )
        )
