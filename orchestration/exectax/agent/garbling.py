"""The `garbled` condition: spoils valid replies, to measure whether a retry harms the steps after it."""

from dataclasses import replace

from exectax.environments.base import Faults
from exectax.llm.replies import Completion

GARBLED_SHARE = 0.25
GARBLED_COMPLAINT = "it is not valid JSON."


def is_garbled(faults: Faults, step: int) -> bool:
    return faults.condition == "garbled" and faults.random("garbled", step).random() < GARBLED_SHARE


def spoiled(completion: Completion) -> Completion:
    """The reply as the model will see it in its history: without its last closing brace."""
    if completion.tool_calls:
        calls = tuple(replace(call, arguments=call.arguments.rpartition("}")[0]) for call in completion.tool_calls)
        return replace(completion, tool_calls=calls)
    return replace(completion, text=completion.text.rpartition("}")[0])
