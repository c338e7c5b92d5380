"""The keys that must never be stored or shown, whoever echoes them: a provider, a tool, a site or a check."""

import os
from urllib.parse import quote

from exectax.llm.routes import key_variable
from exectax.specs.loading import LoadedBenchmark
from exectax.specs.secrets import is_secret_name

# Anything shorter is a placeholder for a server that wants no key, and hiding it would mangle ordinary text.
_SHORTEST_KEY = 8
# A variable that only looks secret may hold a common word, such as the password of a test database.
_SHORTEST_GUESS = 16


def keys_of(benchmark: LoadedBenchmark) -> list[str]:
    """Those that the benchmark names, and those that its tools may read. Longest first, since one can hold another."""
    spec = benchmark.spec
    named = {spec.publish_to, *(key_variable(endpoint) for endpoint in (*spec.arms, spec.judge) if endpoint)}
    named |= {suite.mcp.api_key_env for suite in benchmark.suites if suite.mcp}
    keys = set()
    for name, value in os.environ.items():
        key, looks_secret = value.strip(), is_secret_name(name) or name.endswith(("_KEY", "_TOKEN"))
        if (name in named and len(key) >= _SHORTEST_KEY) or (looks_secret and len(key) >= _SHORTEST_GUESS):
            keys |= {key, quote(key, safe="", errors="replace")}
    return sorted(keys, key=len, reverse=True)


def without(keys: list[str], text: str) -> str:
    for key in keys:
        text = text.replace(key, "[hidden]")
    return text
