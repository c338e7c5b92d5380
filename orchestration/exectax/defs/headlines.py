"""One run's headline figures, as a release states them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from exectax.release.reading import DATABASE
from exectax.release.warehouse import OFFLINE


@dataclass(frozen=True)
class Headlines:
    run_id: str | None
    scorecard: list[dict[str, Any]]
    """Best first."""
    withheld: dict[str, str]
    """The arms that are left out of the scorecard, and why."""
    changes: list[dict[str, Any]]
    """The run's rows of `regressions`."""


def read_headlines(release: Path, run_id: str | None = None) -> Headlines:
    """Of the newest run, unless one is named."""
    with duckdb.connect(release / DATABASE, read_only=True, config={**OFFLINE}) as tables:
        if run_id is None:
            [(run_id,)] = tables.execute("select last(run_id order by started_at nulls first) from arms").fetchall()
        rows = tables.execute(
            "select scorecard from scorecard where run_id = ? order by rank, arm", [run_id]
        ).fetchall()
        changes = tables.execute(
            "select regressions from regressions where run_id = ? order by arm, metric", [run_id]
        ).fetchall()
        unfit = tables.execute(
            "select arm, reason from run_quality where run_id = ? and not is_fit order by arm", [run_id]
        )
        return Headlines(run_id, [row for (row,) in rows], dict(unfit.fetchall()), [row for (row,) in changes])
