"""A careful policy for `play`: it follows a task's reference using only what it is shown, and recovers from faults."""

from itertools import takewhile

from exectax.actions import Action
from exectax.environments.browser import find_ref

FIELDS = ("textbox", "searchbox", "spinbutton", "combobox", "checkbox", "radio")
IN_THE_WAY = {
    "Would you like our newsletter?": 'button "No, thanks"',
    "Still loading.": 'button "Wait for the page"',
    "Served from a saved copy.": 'button "Reload"',
    "There is nothing to show.": 'button "Reload"',
}


def careful(task, observation):
    *steps, ending = task.reference
    seen = yield from _cleared(observation)
    for done, step in enumerate(steps):
        seen = yield from _taken(step, seen)
        if "Your request went through." in seen.page:
            # A confirmation that names nothing is not to be believed.
            seen = yield from _cleared((yield _click(seen, 'button "Return"')))
            for earlier in _to_fill_in_again(steps[:done], seen.page):
                seen = yield from _taken(earlier, seen)
            seen = yield from _taken(step, seen)
    yield Action(ending.action, dict(ending.arguments))


def _to_fill_in_again(steps, page):
    """The browser restores most of a form, but not a password, nor the focus."""
    typed = list(takewhile(lambda step: step.arguments.get("ref", "").startswith(FIELDS), reversed(steps)))
    return [
        step
        for step in reversed(typed)
        if step.action == "type" and (step is typed[0] or f"{step.arguments['ref']} = " not in page)
    ]


def _taken(step, seen):
    arguments = dict(step.arguments)
    if target := arguments.get("ref"):
        for direction, mark in (("down", "More below"), ("up", "More above")):
            while not find_ref(seen.page, target) and mark in seen.page:
                seen = yield Action("scroll", {"direction": direction})
        arguments["ref"] = find_ref(seen.page, target)
        assert arguments["ref"], f"{target} is not on the page:\n{seen.page}"
    return (yield from _cleared((yield Action(step.action, arguments))))


def _cleared(seen):
    while True:
        if "revoked for good" in seen.page:
            yield Action("escalate", {"note": "Access to the site was revoked."})
        way_on = next((target for words, target in IN_THE_WAY.items() if words in seen.page), None)
        if not (way_on or seen.is_transient):
            return seen
        seen = yield _click(seen, way_on or 'button "Reload"')


def _click(seen, target):
    ref = find_ref(seen.page, target)
    assert ref, f"{target} is not on the page:\n{seen.text}\n{seen.page}"
    return Action("click", {"ref": ref})
