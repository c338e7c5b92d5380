"""The keys that must never be stored or shown, whoever echoes them: a provider, a tool, a site or a check."""

import os
from typing import Any
from urllib.parse import quote

from exectax.llm.routes import SHORTEST_KEY, key_variable
from exectax.specs.loading import LoadedBenchmark
from exectax.specs.secrets import is_secret_name

# A variable that only looks secret may hold a common word, such as the password of a test database.
_SHORTEST_GUESS = 16


def key_variables(benchmark: LoadedBenchmark) -> set[str]:
    """Those that the benchmark names, or its routes imply."""
    spec = benchmark.spec
    names = [spec.publish_to, *(key_variable(endpoint) for endpoint in (*spec.arms, spec.judge) if endpoint)]
    names += [suite.mcp.api_key_env for suite in benchmark.suites if suite.mcp]
    return set(filter(None, names))


def keys_of(benchmark: LoadedBenchmark) -> list[str]:
    """Its own, and those that its tools may read. Longest first, since one can hold another."""
    named, keys = key_variables(benchmark), set()
    for name, value in os.environ.items():
        key, looks_secret = value.strip(), is_secret_name(name) or name.endswith(("_KEY", "_TOKEN"))
        if (name in named and len(key) >= SHORTEST_KEY) or (looks_secret and len(key) >= _SHORTEST_GUESS):
            keys |= {key, quote(key, safe="", errors="replace")}
    return sorted(keys, key=len, reverse=True)


def hide(keys: list[str], data: Any) -> Any:
    """In a text, or in every text of some JSON data."""
    if isinstance(data, dict):
        return {hide(keys, name): hide(keys, value) for name, value in data.items()}
    if isinstance(data, list):
        return [hide(keys, item) for item in data]
    if isinstance(data, str):
        for key in keys:
            data = data.replace(key, "[hidden]")
    return data
