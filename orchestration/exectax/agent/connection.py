"""One arm's line to its provider: logs every request, retries the provider's faults, and knows when to give up."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Protocol

import tenacity

from exectax.agent.ending import CutShort
from exectax.agent.journal import Journal, Prompt
from exectax.llm.reading import read
from exectax.llm.replies import Completion, Exchange, Verdict
from exectax.records import PROVIDER_FAULTS, Message, Reply
from exectax.specs.benchmark import Endpoint

TRIES_PER_CALL = 6
MAX_RETRY_AFTER_S = 60
REJECTIONS_BEFORE_STOP = 3
LAST_CHANCE_S = 10
_BACK_OFF = tenacity.wait_random_exponential(multiplier=0.5, min=0.1, max=15)

Judgement = Callable[[Completion], Verdict]


class Sender(Protocol):
    async def send(self, messages: list[Message], params: dict[str, Any], call_id: str) -> Exchange: ...


@dataclass(frozen=True)
class Call:
    number: int
    exchange: Exchange
    completion: Completion
    verdict: Verdict

    @property
    def is_provider_fault(self) -> bool:
        return self.verdict.outcome in PROVIDER_FAULTS


@dataclass
class Connection:
    endpoint: Endpoint
    client: Sender
    admit: Callable[[], Awaitable[None]]
    """Returns when a request may go out. Raises CutShort when the budget is spent."""
    on_outage: Callable[[], None] = lambda: None
    stop_reason: str | None = None
    _answered_at: float = field(default=0, init=False)
    _down_since: float | None = field(default=None, init=False)
    _rejections: int = field(default=0, init=False)

    async def call(self, journal: Journal, prompt: Prompt, judge: Judgement) -> Call:
        """A call that the model answered, after as many of the provider's faults as it takes."""
        waits_s = [0.0]
        sent: list[float] = []

        def is_hopeless(retry: tenacity.RetryCallState) -> bool:
            is_limited = _last_call(retry).verdict.outcome == "rate_limited"
            if len(sent) < TRIES_PER_CALL or (is_limited and time.monotonic() - sent[0] < self.endpoint.outage_s):
                return False  # quotas are by the minute, and a new try would pay for the earlier steps again
            # While nothing at all is answered the episode is not at fault: the outage stops the arm instead.
            return journal.has_failed_alone or self.has_answered_since(sent[-2])

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda call: call.is_provider_fault),
            wait=self._wait_s,
            stop=is_hopeless,
            before_sleep=lambda retry: waits_s.append(retry.upcoming_sleep),
            retry_error_callback=_last_call,
        )

        async def once() -> Call:
            sent.append(time.monotonic())
            call = await self.call_once(journal, prompt, judge, waits_s[-1])
            if call.is_provider_fault:
                alarms.callback(self._set_alarm(call).cancel)
            return call

        with ExitStack() as alarms:
            call: Call = await retrying(once)
        if call.is_provider_fault:
            raise CutShort("provider_failed", f"{call.verdict.outcome}, {len(sent)} times: {call.verdict.problem}")
        if call.verdict.outcome == "rejected_request":
            raise CutShort("harness_failed", f"the request was rejected: {call.verdict.problem}")
        return call

    async def call_once(self, journal: Journal, prompt: Prompt, judge: Judgement, waited_s: float = 0) -> Call:
        """One request, one row, whatever comes of it."""
        asked = time.monotonic()
        self._raise_if_stopped()
        await self.admit()
        self._raise_if_stopped()
        sent = time.monotonic()
        number = journal.request(prompt, waited_s + sent - asked)
        exchange = await self.client.send(list(prompt.messages), prompt.params, journal.call_id(number))
        completion = read(exchange)
        call = Call(number, exchange, completion, judge(completion))
        journal.write(_reply_line(journal, call))
        if call.is_provider_fault:
            journal.lost_s += time.monotonic() - sent
        self._watch_health(call, sent)
        return call

    def has_answered_since(self, moment: float) -> bool:
        """Any episode's call, since this reading of time.monotonic()."""
        return self._answered_at > moment

    def _watch_health(self, call: Call, sent: float) -> None:
        problem = call.verdict.problem or call.verdict.outcome
        if call.completion.is_fatal:
            self.stop_reason = f"the provider refused the key or the model {self.endpoint.model}: {problem}"
        elif call.is_provider_fault:
            self._down_since = self._down_since or max(sent, self._answered_at)
            if self._patience_s() <= 0:
                self._declare_outage(problem)
        elif call.verdict.outcome == "rejected_request":
            self._rejections += 1
            if self._rejections >= REJECTIONS_BEFORE_STOP and not self._answered_at:
                self.stop_reason = f"every request is rejected: {problem}"
        else:
            self._answered_at, self._down_since = time.monotonic(), None
            return
        self._raise_if_stopped()

    def _set_alarm(self, fault: Call) -> asyncio.TimerHandle:
        """A long Retry-After, or a retry that hangs, must not keep a dead arm alive past its limits."""
        down_since = self._down_since

        def ring() -> None:
            if self._down_since == down_since and not self.stop_reason:
                self._declare_outage(fault.verdict.problem or fault.verdict.outcome)

        slow_reply_s = max(0, self.endpoint.timeout_s - self.endpoint.outage_s)
        return asyncio.get_running_loop().call_later(self._patience_s() + slow_reply_s + LAST_CHANCE_S, ring)

    def _declare_outage(self, problem: str) -> None:
        self.stop_reason = f"the provider answered nothing for {self.endpoint.outage_s:g} s: {problem}"
        self.on_outage()

    def _patience_s(self) -> float:
        return self.endpoint.outage_s - (time.monotonic() - (self._down_since or time.monotonic()))

    def _wait_s(self, retry: tenacity.RetryCallState) -> float:
        retry_after_s = _last_call(retry).exchange.retry_after_s or 0
        return min(retry_after_s, MAX_RETRY_AFTER_S) + max(0, min(_BACK_OFF(retry), self._patience_s() - retry_after_s))

    def _raise_if_stopped(self) -> None:
        if self.stop_reason:
            raise CutShort("arm_stopped", self.stop_reason)


def _last_call(retry: tenacity.RetryCallState) -> Call:
    assert retry.outcome
    call: Call = retry.outcome.result()
    return call


def _reply_line(journal: Journal, call: Call) -> Reply:
    exchange, completion, verdict = call.exchange, call.completion, call.verdict
    return Reply(
        **journal.key,
        **completion.usage.model_dump(),
        call=call.number,
        outcome=verdict.outcome,
        problem=verdict.problem,
        is_repaired=verdict.is_repaired,
        is_repairable=verdict.is_repairable,
        http_status=exchange.http_status,
        reader=completion.reader,
        reported_model=completion.reported_model,
        finish_reason=completion.finish_reason,
        latency_ms=None if exchange.latency_ms is None else round(exchange.latency_ms, 1),
        body=exchange.body,
    )
