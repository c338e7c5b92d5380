"""The child process: llama.cpp's server on a free loopback port, for as long as standard input stays open.

The system closes that pipe when the parent ends, even by SIGKILL.
"""

import os
import sys
from pathlib import Path

import xllamacpp  # type: ignore[import-untyped]

_ERRORS_ONLY = 1


def main(weights: str, key_variable: str, slots: str, context_tokens: str) -> None:
    params = xllamacpp.CommonParams()
    params.model.path = weights
    params.model_alias = {Path(weights).stem}
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [os.environ[key_variable]]
    params.n_parallel = int(slots)
    params.n_ctx = int(slots) * int(context_tokens)
    params.cache_ram_mib = 512
    params.ui = False
    params.verbosity = _ERRORS_ONLY
    try:
        server = xllamacpp.Server(params)
    except RuntimeError as error:
        sys.exit(str(error))
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)  # A clean shutdown would wait for the reply in progress.


if __name__ == "__main__":
    main(*sys.argv[1:])
