"""Models that run on this machine, behind the same HTTP API as a hosted one."""

from exectax.llm.local.serving import serve

__all__ = ["serve"]
