"""A real Chromium as an agent's environment."""

from typing import TYPE_CHECKING

from exectax.environments.browser.view import find_ref
from exectax.environments.page_faults import CONDITIONS

if TYPE_CHECKING:
    from exectax.environments.browser.process import Browser

__all__ = ["CONDITIONS", "Browser", "find_ref"]


def __getattr__(name: str) -> object:
    """Keeps Playwright's import off the paths that need no browser."""
    if name != "Browser":
        raise AttributeError(name)
    from exectax.environments.browser.process import Browser

    return Browser
