"""Tools as an environment: Python functions, a class with state, or an MCP server."""

from exectax.environments.tools.opening import CONDITIONS, check_tools, open_tools

__all__ = ["CONDITIONS", "check_tools", "open_tools"]
