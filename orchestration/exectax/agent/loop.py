"""The agent: decide, act, hear the result. Lone agents, coordinators and workers all run this."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from exectax.agent.conversation import Conversation
from exectax.agent.ending import Ending
from exectax.agent.workplace import Move, Workplace
from exectax.environments.base import Observation

Act = Callable[[Move], Awaitable[Observation | Ending]]


class Guard:
    """A piece of harness round the loop. This one changes nothing."""

    def __init__(self, conversation: Conversation, workplace: Workplace) -> None:
        self.conversation = conversation
        self.workplace = workplace

    async def before_turn(self) -> None:
        return None

    async def act(self, move: Move, proceed: Act) -> Observation | Ending:
        return await proceed(move)


async def run_agent(conversation: Conversation, workplace: Workplace, act: Act, guards: Sequence[Guard]) -> Ending:
    """Returns the agent's own ending. A limit, a refusal or a fault raises CutShort."""
    for guard in reversed(guards):
        act = partial(guard.act, proceed=act)
    while True:
        workplace.enforce_limits()
        for guard in guards:
            await guard.before_turn()
        observations = []
        for move in await conversation.decide():
            result = await act(move)
            if isinstance(result, Ending):
                return result
            observations.append(result)
        conversation.hear(observations)
