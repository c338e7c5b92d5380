"""The MiniWoB++ task types that need neither sight nor a pointer's position."""

from collections.abc import Callable
from random import Random
from typing import Any

from . import puzzle  # noqa: F401  (says what to install when the pages are missing)


def _family(kind: str) -> Callable[[Random], dict[str, Any]]:
    def draw(rng: Random) -> dict[str, Any]:
        return {
            "goal": "Do the task that the page states, then finish.",
            "site": "miniwob",
            "start_url": "/miniwob/task",
            "setup": {"kind": kind, "seed": rng.randrange(2**31)},
            # The raw reward, from -1 to 1, before MiniWoB's discount for time. A partly right answer fails.
            "expect": {"state": {"reward": 1}},
        }

    return draw


choose_list = _family("choose-list")
click_button = _family("click-button")
click_button_sequence = _family("click-button-sequence")
click_checkboxes = _family("click-checkboxes")
click_checkboxes_large = _family("click-checkboxes-large")
click_checkboxes_soft = _family("click-checkboxes-soft")
click_collapsible = _family("click-collapsible")
click_collapsible_2 = _family("click-collapsible-2")
click_dialog = _family("click-dialog")
click_dialog_2 = _family("click-dialog-2")
click_link = _family("click-link")
click_option = _family("click-option")
click_tab = _family("click-tab")
click_tab_2 = _family("click-tab-2")
enter_date = _family("enter-date")
enter_password = _family("enter-password")
enter_text = _family("enter-text")
enter_text_dynamic = _family("enter-text-dynamic")
find_word = _family("find-word")
focus_text = _family("focus-text")
guess_number = _family("guess-number")
login_user = _family("login-user")
multi_orderings = _family("multi-orderings")
read_table = _family("read-table")
read_table_2 = _family("read-table-2")
search_engine = _family("search-engine")
simple_algebra = _family("simple-algebra")
simple_arithmetic = _family("simple-arithmetic")
use_autocomplete = _family("use-autocomplete")
