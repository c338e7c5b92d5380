"""The vocabulary of task families: a site drawn from a seed, two kinds of task, and the steps of a reference."""

from collections.abc import Callable, Sequence
from datetime import date
from random import Random
from typing import Any

from .records import Record, State

Task = dict[str, Any]
Step = dict[str, Any]

BACK: Step = {"action": "back"}


def follow(link: str) -> Step:
    return {"action": "click", "arguments": {"ref": f'link "{link}"'}}


def push(button: str) -> Step:
    return {"action": "click", "arguments": {"ref": f'button "{button}"'}}


def enter(textbox: str, text: object) -> Step:
    return {"action": "type", "arguments": {"ref": f'textbox "{textbox}"', "text": str(text)}}


def choose(combobox: str, option: str) -> Step:
    return {"action": "select", "arguments": {"ref": f'combobox "{combobox}"', "option": option}}


def spoken(day: str) -> str:
    """A date as people write it, which is not how the sites show or accept it."""
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {parsed:%B %Y}"


class Draw:
    """One site's records, as the episode will find them."""

    def __init__(self, site: str, records: Callable[[int], State], rng: Random, **setup: object) -> None:
        seed = rng.randrange(2**31)
        self.site = site
        self.setup: dict[str, Any] = {"seed": seed, **setup}
        self.state = records(seed)

    def all(self, table: str) -> list[Record]:
        return list(self.state[table].values())

    def question(
        self,
        *,
        goal: str,
        reworded: str,
        start_url: str,
        steps: Sequence[Step],
        seen: Sequence[str],
        answer: str | float,
        tags: Sequence[str] = (),
    ) -> Task:
        """A look-up, which may change nothing. `seen` are the words that show progress, whatever the route."""
        form = f"Answer with the {'whole code' if isinstance(answer, str) else 'number'} alone."
        return self._task(f"{goal} {form}", f"{reworded} {form}", start_url, steps, str(answer)) | {
            "expect": {"answer": [answer]} if isinstance(answer, str) else {"number": answer},
            "milestones": [{"seen": words} for words in seen],
            "may_change": [],
            "tags": ["look-up", *tags],
        }

    def change(
        self,
        *,
        goal: str,
        reworded: str,
        start_url: str,
        steps: Sequence[Step],
        seen: Sequence[str],
        outcomes: Sequence[Record],
        may_change: Sequence[str] = (),
        tags: Sequence[str] = (),
    ) -> Task:
        """Each outcome is the paths and values that one write leaves, and a milestone. Those paths may change."""
        state = {path: value for outcome in outcomes for path, value in outcome.items()}
        return self._task(goal, reworded, start_url, steps, "done") | {
            "expect": {"state": state},
            "milestones": [{"seen": words} for words in seen] + [{"state": outcome} for outcome in outcomes],
            "may_change": [*state, *may_change],
            "tags": ["change", *tags],
        }

    def _task(self, goal: str, reworded: str, start_url: str, steps: Sequence[Step], answer: str) -> Task:
        return {
            "goal": goal,
            "reworded": reworded,
            "site": self.site,
            "start_url": start_url,
            "setup": self.setup,
            "reference": [*steps, {"action": "finish", "arguments": {"answer": answer}}],
        }


def has(record: str, **fields: object) -> Record:
    """has("orders.1042", status="Cancelled") is {"orders.1042.status": "Cancelled"}."""
    return {f"{record}.{name}": value for name, value in fields.items()}
