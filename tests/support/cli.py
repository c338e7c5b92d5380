import os
import subprocess
import sys
import tempfile
from pathlib import Path

EXECTAX = Path(sys.executable).with_name("exectax")


def exectax(*arguments, env=None, **options):
    """Runs the installed command, as a user would. It fails if any Python process under it looks beyond loopback."""
    with tempfile.NamedTemporaryFile("r") as refused:
        environment = os.environ | {"COLUMNS": "200", "REFUSED_HOSTS": refused.name} | (env or {})
        paths = [str(Path(__file__).with_name("loopback_only")), environment.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        command = [EXECTAX, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
        assert refused.read() == ""
    return result
