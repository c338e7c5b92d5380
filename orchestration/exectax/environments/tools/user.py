"""A scripted user, who knows the fact that the goal leaves out."""

from collections.abc import Sequence

from exectax.actions import Action, ActionSpec, Arguments
from exectax.environments.base import Observation, cut
from exectax.environments.tools.source import Layer, Tools


class AskUser(Arguments):
    question: str


ASK_USER = ActionSpec.of("ask_user", "Ask the user for a fact that you need and can't look up.", AskUser)


class WithUser(Layer):
    def __init__(self, inner: Tools, user_knows: str | None) -> None:
        super().__init__(inner)
        self._reply = Observation(cut(user_knows or "The user has nothing to add."))

    @property
    def actions(self) -> Sequence[ActionSpec]:
        return [*self.inner.actions, ASK_USER]

    async def act(self, action: Action) -> Observation:
        return self._reply if action.name == ASK_USER.name else await self.inner.act(action)
