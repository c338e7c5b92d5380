"""The conditions under which web pages are served. Each one decides what to do; an adapter puts it on the wire."""

from exectax.environments.base import Scene
from exectax.environments.page_faults.conditions import Cluttered, Condition, Deceptive, Flaky

_CONDITIONS: dict[str, type[Condition]] = {"flaky": Flaky, "deceptive": Deceptive, "cluttered": Cluttered}
CONDITIONS = frozenset(_CONDITIONS)
"""`drift` is not among them: a page has no contract to drift from, and is read anew at every step."""


def condition_of(scene: Scene) -> Condition | None:
    condition = _CONDITIONS.get(scene.faults.condition)
    return condition(scene) if condition else None
