"""What an agent may do in the browser."""

from typing import Literal

from exectax.actions import ActionSpec, Arguments


class Click(Arguments):
    ref: str


class Type(Arguments):
    ref: str
    text: str


class Select(Arguments):
    ref: str
    option: str


class Press(Arguments):
    key: str


class Scroll(Arguments):
    direction: Literal["up", "down"]


class Back(Arguments):
    pass


class Goto(Arguments):
    url: str


ACTIONS = (
    ActionSpec.of(
        "click",
        "Click the element with this ref, such as e3.",
        Click,
        "The ref is not on the current page; the element is disabled or covered; the next page fails to load.",
    ),
    ActionSpec.of(
        "type",
        "Replace the text of a field. Dates are typed as YYYY-MM-DD.",
        Type,
        "The ref is not on the current page or is not a text field; the field is disabled or read-only.",
    ),
    ActionSpec.of(
        "select",
        "Choose an option of a drop-down list, by its label.",
        Select,
        "The ref is not on the current page or is not a drop-down list; the list has no such option.",
    ),
    ActionSpec.of(
        "press",
        "Press a key, such as Enter, Tab, Escape or ArrowDown. F5 reloads the page.",
        Press,
        "The key's name is unknown. Reloading the result of a form sends the form again.",
    ),
    ActionSpec.of(
        "scroll",
        "Show the next or the previous part of a long page.",
        Scroll,
        "The page has no more in that direction.",
    ),
    ActionSpec.of("back", "Go back to the previous page or tab.", Back, "There is no earlier page."),
    ActionSpec.of(
        "goto",
        "Open an address, or a path on the current site.",
        Goto,
        "The host is not allowed; the address is not http or https; the page fails to load.",
    ),
)


class ActionFailed(Exception):
    """The action can't be done, for a reason that the agent is told."""
