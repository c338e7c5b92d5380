"""A real Chromium as an agent's environment. It starts at `process`: this file imports no Playwright."""

from exectax.environments.browser.view import find_ref
from exectax.environments.page_faults import CONDITIONS

__all__ = ["CONDITIONS", "find_ref"]
