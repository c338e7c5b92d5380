"""A real Chromium as an agent's environment."""

from typing import TYPE_CHECKING

from exectax.environments.browser.view import find_ref

if TYPE_CHECKING:
    from exectax.environments.browser.process import Browser

__all__ = ["Browser", "find_ref"]


def __getattr__(name: str) -> object:
    """Keeps Playwright's import off the paths that need no browser."""
    if name != "Browser":
        raise AttributeError(name)
    from exectax.environments.browser.process import Browser

    return Browser
