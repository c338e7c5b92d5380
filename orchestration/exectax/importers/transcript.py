"""Builds the records of one imported episode."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from exectax.importers.log_file import LogFile
from exectax.outcomes import WASTED
from exectax.rawlog import PromptRecorder
from exectax.rawlog.error_text import may_be_transient
from exectax.records import (
    Attempt,
    EndReason,
    Message,
    Outcome,
    Preamble,
    Purpose,
    Reply,
    Request,
    Result,
    Status,
    Step,
    Task,
    Usage,
    canonical,
)
from exectax.redaction import hide_key_shapes

_LOST = {"provider_failed", "harness_failed", "judge_failed"}
_SAYS_NOTHING_OF_SUCCESS = {"finished", "escalated", "unknown"}
_MAX_DETAIL = 1000


def as_name(*words: str | None) -> str:
    """The parts as a name for an arm or a suite, in the characters that a benchmark file allows."""
    return re.sub(r"[^\w.+]+", "-", " ".join(filter(None, words))).lstrip("-.+").rstrip("-.") or "unnamed"


def task_of(suite: str, task_id: str, **fields: Any) -> Task:
    """A task's record, with no run yet: that is chosen when the episode is stored."""
    task_id = task_id.encode(errors="backslashreplace").decode()  # half an emoji can't be stored
    return Task(run_id="", suite=suite, task_id=task_id, **fields)


@dataclass(frozen=True)
class Agent:
    arm: str
    harness: str
    model: str | None = None
    is_provider_named: bool = True
    """What stands before a slash in the model's name is its provider, as in litellm's names."""


@dataclass
class Transcript:
    episode_id: str
    """A digest of what identifies the episode in its own log, so that it is known when it comes again."""
    agent: Agent
    task: Task
    trial: int = 1
    started_at: datetime | None = None
    calls: list[tuple[Request, Reply]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    caveats: set[str] = field(default_factory=set)
    """What the user should know, each worded to follow "3 episodes: "."""
    preambles: dict[str, Preamble] = field(default_factory=dict)
    result: Result = field(init=False)
    _prompts: PromptRecorder = field(default_factory=PromptRecorder)

    def start(self, observation: str) -> None:
        self.steps.append(Step(episode_id=self.episode_id, step=0, action="start", observation=observation))

    def call(
        self,
        outcome: Outcome,
        usage: Usage | None = None,
        *,
        purpose: Purpose = "act",
        agent: str | None = None,
        at: datetime | None = None,
        problem: str | None = None,
        **fields: Any,
    ) -> Reply:
        key: dict[str, Any] = {"episode_id": self.episode_id, "call": len(self.calls) + 1}
        step = self._next_step if purpose == "act" else None
        reply = Reply(**key, outcome=outcome, problem=_brief(problem), **dict(usage or Usage()), **fields)
        self.calls.append((Request(**key, step=step, purpose=purpose, agent=agent, logged_at=at), reply))
        return reply

    def prompt(self, messages: list[Message], params: Message, fingerprint: str | None = None) -> None:
        """Gives the latest call its prompt."""
        request, _ = self.calls[-1]
        request.fingerprint = fingerprint
        preamble = self._prompts.store(request, messages, params)
        self.preambles.setdefault(preamble.preamble, preamble)

    def spoil(self, reply: Reply, outcome: Outcome, problem: str) -> None:
        """Marks a reply as malformed, when the log shows that only further down."""
        reply.is_partly_judged |= reply.outcome == "unjudged" and outcome in WASTED
        reply.outcome, reply.problem = outcome, _brief(problem)

    def step(self, reply: Reply | None, action: str, arguments: object, **fields: Any) -> None:
        key: dict[str, Any] = {"episode_id": self.episode_id, "step": self._next_step, "call": reply and reply.call}
        step = Step(**key, action=action, arguments=canonical(arguments), **fields)
        step.may_be_transient = may_be_transient(step.is_error, step.is_transient, step.observation)
        self.steps.append(step)

    def end(
        self,
        reason: EndReason,
        score: float | None,
        *,
        is_graded: bool = True,
        detail: str | None = None,
        **fields: Any,
    ) -> None:
        """Adds the result. Only full marks succeed, and in a graded log an agent that hit a limit has failed."""
        if score is not None and not 0 <= score <= 1 + 1e-6:
            self.caveats.add("the score is not between 0 and 1, so they are ungraded")
            score = None
        is_success = None if score is None else math.isclose(score, 1, abs_tol=1e-6)
        if score and not is_success:
            self.caveats.add("a partial score counts as a failure")
            detail = f"Partial score {score:g}. {detail or ''}".strip()
        if is_success is None and is_graded and reason not in _SAYS_NOTHING_OF_SUCCESS:
            is_success = False
        status: Status = "ungraded" if is_success is None else "scored"
        if reason in _LOST and not is_success:
            self.caveats.add("lost to the provider or the harness, so they are void")
            status, is_success = "void", None
        self.result = Result(
            episode_id=self.episode_id,
            status=status,
            end_reason=reason,
            is_success=is_success,
            grader="imported" if status == "scored" else None,
            detail=_brief(detail),
            **fields,
        )

    def lines(self, episode_attempt: int) -> list[Preamble | Attempt | Request | Reply | Step | Result]:
        lines: list[Attempt | Request | Reply | Step | Result] = []
        attempt = 1
        for request, reply in self.calls:
            if request.purpose == "act":
                request.attempt = attempt
                attempt = 1 if reply.outcome in ("ok", "unjudged") else attempt + (reply.outcome in WASTED)
            lines += [request, reply]
        lines = [Attempt(episode_id=self.episode_id, logged_at=self.started_at), *lines, *self.steps, self.result]
        for line in lines:
            line.episode_attempt = episode_attempt
        return [*self.preambles.values(), *lines]

    @property
    def _next_step(self) -> int:
        return self.steps[-1].step + 1 if self.steps else 1


def _brief(error: str | None) -> str | None:
    """The start of an error, with anything like a key hidden: a provider may quote the one that it refused."""
    return hide_key_shapes(error[: 2 * _MAX_DETAIL])[:_MAX_DETAIL] if error else None


@dataclass
class Source:
    """The episodes that were read from one log."""

    format: str
    path: Path
    transcripts: Iterable[Transcript]
    """Taken once, one at a time, so that a generator need never hold a whole log."""
    planned_episodes: int = 0
    """How many the log says that it set out to run."""
    notes: list[str] = field(default_factory=list)
    """For the user. They are read after the last transcript."""
    logs: Sequence[LogFile] = ()
    """The files whose damaged records were skipped, if that was asked for."""
    parts: Collection[Path] = ()
    """Other files that were read along with the log."""
