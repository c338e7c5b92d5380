"""Python loads this in each process that a tested command starts, where pytest-socket can't reach."""

import os
import sys
from pathlib import Path

LOCAL = {None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::", os.uname().nodename}


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in LOCAL:
        # Written down too, since telemetry swallows its own errors.
        with Path(os.environ["REFUSED_HOSTS"]).open("a") as refused:
            print(host, file=refused)
        raise OSError(f"tests may not reach {host}")


sys.addaudithook(refuse_other_hosts)
