"""Holds back a call that has already failed for good, unless the state has changed since."""

from exectax.agent.conversation import Conversation
from exectax.agent.ending import Ending
from exectax.agent.loop import Act, Guard
from exectax.agent.workplace import Move, Workplace
from exectax.environments.base import Observation
from exectax.records import canonical


class NoBlindRetry(Guard):
    def __init__(self, conversation: Conversation, workplace: Workplace) -> None:
        super().__init__(conversation, workplace)
        self._errors: dict[str, str] = {}

    async def act(self, move: Move, proceed: Act) -> Observation | Ending:
        if error := self._errors.get(self._situation(move)):
            text = f"Not sent: this same call has already failed, and waiting won't help. Do something else.\n{error}"
            return self.workplace.hold_back(move, "no_blind_retry", text)
        result = await proceed(move)
        if isinstance(result, Observation) and result.is_error and not result.is_transient:
            self._errors[self._situation(move)] = result.text
        elif isinstance(result, Observation) and self.workplace.grader.state_hash is None and not result.is_error:
            self._errors.clear()  # with no state to read, any call that worked may have removed the cause
        return result

    def _situation(self, move: Move) -> str:
        return canonical([move.action.name, move.action.arguments, self.workplace.grader.state_hash])
