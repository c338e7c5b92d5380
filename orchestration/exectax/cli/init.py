"""`exectax init`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from exectax.cli.options import DEFAULT_HOME, HomeOption
from exectax.cli.terminal import say


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it. No file is overwritten.")],
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Write a commented starter benchmark."""
    from exectax.specs.starter import write_starter

    write_starter(folder)
    benchmark = shlex.quote(str(folder / "benchmark.yaml"))
    say(f"Wrote a starter in {folder}. Put your models in it, then:")
    say(f"  exectax check {benchmark}\n  exectax run {benchmark}")
