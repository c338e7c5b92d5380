"""Measures what poor execution costs an AI agent. The names in `__all__` are the whole public Python API."""

import os

from exectax.errors import ToolError
from exectax.evidence import Evidence

__all__ = ["Evidence", "ToolError"]

# These libraries call out by default, and read their switches when they are imported.
os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    GX_ANALYTICS_ENABLED="false",
    DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    DAGSTER_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)
