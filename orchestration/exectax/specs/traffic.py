"""The settings that mean nothing when logged requests are replayed, which are refused rather than ignored."""

from collections.abc import Iterable

from exectax.specs.arms import OF_BUILT_IN_AGENT
from exectax.specs.benchmark import Benchmark
from exectax.specs.fields import Spec
from exectax.specs.mistakes import Mistakes, Place
from exectax.specs.suite import Suite

_OF_FOREIGN_REQUESTS = ("translate", "reply_pattern", "reply_check")
_UNCHANGED = "a logged request is sent once, as it was logged"
_UNGRADED = "replayed traffic has no grade"


def check_traffic_suite(suite: Suite, top: Place, mistakes: Mistakes) -> None:
    if any(top.document.get(name) for name in ("tasks", "templates")):
        mistakes.add(top.at("traffic"), "takes the place of tasks and templates. Keep one, or write two suites.")
    others = type(suite).model_fields.keys() - {"name", "traffic", "folder", "tasks", "templates"}
    _refuse(suite, sorted(others), top, mistakes, f"{_UNCHANGED}, and no tool is run")


def check_traffic_settings(spec: Benchmark, suites: list[Suite], top: Place, mistakes: Mistakes) -> None:
    replayed = [suite.name for suite in suites if suite.traffic]
    if replayed and len(replayed) < len(suites):
        problem = f"{replayed[0]} replays traffic, which has no grade, so it can't share a scorecard with tasks."
        mistakes.add(top.at("suites"), f"{problem} Give it a benchmark file of its own.")
    elif replayed:
        _check_replay(spec, top, mistakes)
    elif len(suites) == len(spec.suites):  # one that failed to load may be traffic
        for index, arm in enumerate(spec.arms):
            for name in _given(arm, () if arm.command else _OF_FOREIGN_REQUESTS):
                mistakes.add(top.at("arms", index, name), f"{name} would do nothing without command or traffic.")


def _check_replay(spec: Benchmark, top: Place, mistakes: Mistakes) -> None:
    _refuse(spec, ["conditions"], top, mistakes, f"{_UNCHANGED}, with no fault injected")
    _refuse(spec, ["customer", "screenshots"], top, mistakes, "each episode is one call, with no customer and no page")
    _refuse(spec, ["judges" if spec.judges else "judge", "rates", "pick_by", "stop_early"], top, mistakes, _UNGRADED)
    _refuse(spec.needs, ["min_success_rate", "max_silent_failure_rate"], top.at("needs"), mistakes, _UNGRADED)
    for index, choice in enumerate(spec.suites):
        place = top.at("suites", index)
        _refuse(
            choice,
            ["max_steps", "time_limit_s"],
            place,
            mistakes,
            "each episode is one call, under the arm's timeout_s",
        )
        _refuse(choice, ["skip_tags"], place, mistakes, "`tags` names the logged models to keep")
    for index, arm in enumerate(spec.arms):
        place = top.at("arms", index)
        _refuse(arm, ["command"], place, mistakes, "the requests come from the log, so no program is run")
        settings = [name for name in OF_BUILT_IN_AGENT if name != "stream"]
        _refuse(arm, settings, place, mistakes, f"this sets the built-in agent, and {_UNCHANGED}")


def _refuse(spec: Spec, names: Iterable[str], place: Place, mistakes: Mistakes, reason: str) -> None:
    for name in _given(spec, names):
        mistakes.add(place.at(name), f"has no use with `traffic`: {reason}. Remove it.")


def _given(spec: Spec, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(spec, name) != type(spec).model_fields[name].default]
