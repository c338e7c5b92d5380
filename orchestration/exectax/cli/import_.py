"""`exectax import`"""

from pathlib import Path
from typing import Annotated

import typer

from exectax.cli.options import DEFAULT_HOME, HomeOption, open_home
from exectax.cli.publish import publish_home
from exectax.cli.terminal import say
from exectax.errors import InputError
from exectax.home import Home

_MAX_SKIPPED_SHOWN = 20


def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Log files, or folders that hold them.")],
    arm: Annotated[
        str | None, typer.Option(metavar="NAME", help="The arm's name, instead of the log's agent or model.")
    ] = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Read other harnesses' logs, then publish: tau-bench, tau2-bench, Inspect AI, Harbor, ATIF and OTLP JSON."""
    opened = open_home(home)
    import_logs(opened, paths, arm)
    publish_home(opened)


def import_logs(home: Home, paths: list[Path], arm: str | None) -> None:
    from exectax.importers.finding import find_logs
    from exectax.importers.storing import store
    from exectax.importers.transcript import as_name

    if arm is not None and (arm != as_name(arm) or len(arm) > 64):
        raise InputError(f"--arm takes up to 64 letters, digits and . _ + -, such as {as_name(arm[:64])}.")
    found = find_logs(paths, home.root)
    for imported in store(home, found.sources, arm):
        known = f", {imported.known} imported before" if imported.known else ""
        say(str(imported.source.path), style="bold")
        say(f"  run {imported.run_id}, arm {', '.join(imported.arms)}. Episodes: {imported.added} new{known}.")
        for note in imported.notes:
            say(f"  {note}", style="yellow")
    for path in found.skipped[:_MAX_SKIPPED_SHOWN]:
        say(f"Skipped {path}")
    if found.skipped[_MAX_SKIPPED_SHOWN:]:
        say(f"Skipped {len(found.skipped) - _MAX_SKIPPED_SHOWN} more that are not logs.")
