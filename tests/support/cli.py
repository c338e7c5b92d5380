import os
import subprocess
import sys
from pathlib import Path

EXECTAX = Path(sys.executable).with_name("exectax")


def exectax(*arguments, env=None, **options):
    """Runs the installed command, as a user would."""
    environment = os.environ | {"COLUMNS": "200"} | (env or {})
    return subprocess.run([EXECTAX, *map(str, arguments)], capture_output=True, text=True, env=environment, **options)
