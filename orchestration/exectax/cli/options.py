"""What the commands have in common: the home, the benchmark, and keys from `.env`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from exectax.errors import InputError
from exectax.home import Home

if TYPE_CHECKING:
    from exectax.specs.loading import LoadedBenchmark

DEFAULT_HOME = Path("exectax-data")
DEFAULT_BENCHMARK = "quickstart"

HomeOption = Annotated[
    Path, typer.Option("--home", envvar="EXECTAX_HOME", metavar="DIR", help="The folder of raw logs and releases.")
]
BenchmarkArgument = Annotated[str, typer.Argument(metavar="BENCHMARK", help="A benchmark file, or a preset's name.")]


def open_home(folder: Path) -> Home:
    root = folder.expanduser().resolve()
    if root.exists() and not root.is_dir():
        raise InputError(f"The home must be a folder, and {root} is a file.")
    return Home(root)


def load_keys(folder: Path) -> None:
    """Adds the variables in the folder's `.env` that aren't set yet."""
    from dotenv import load_dotenv

    path = folder / ".env"
    try:
        load_dotenv(path, encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"Can't read {path}: it must be a readable UTF-8 text file.") from error


def open_benchmark(name_or_path: str) -> "LoadedBenchmark":
    from exectax.specs.loading import load_benchmark, presets

    # Keys come first: loading imports the user's code, which may read them.
    load_keys(Path())
    if name_or_path not in presets():
        with suppress(OSError):  # the loader explains a path that can't be
            path = Path(name_or_path)
            load_keys(path if path.is_dir() else path.parent)
    return load_benchmark(name_or_path)
