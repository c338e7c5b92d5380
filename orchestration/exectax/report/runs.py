"""The runs of a release, and the rows of each."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from exectax.report.formats import listed
from exectax.report.parts import Markers
from exectax.units import Row
from exectax.warehouse.connection import Connection, select

_Key = TypeVar("_Key")
MAX_SUITES = 8
OWN = "exectax"
"""The `source` of a run that was not imported."""
CLEAN, LOAD = "clean", "load"
IS_DATED = f"""run_id in (
    select run_id from arms where source = '{OWN}' union select run_id from episodes where started_at is not null
)"""
"""SQL for whether a run's date is known. If its log holds no times, `started_at` is only the time of the import."""


@dataclass
class Run:
    release: Connection
    run_id: str
    benchmark: str
    source: str
    started_at: datetime
    is_dated: bool
    arm_count: int
    planned_episodes: int
    scored_episodes: int
    tasks: int
    suites: list[str]
    """The run's suites, the largest first."""
    raw: Path | None = None
    """The home's raw logs, from which the examples of failures take their prompts and replies."""

    @property
    def is_imported(self) -> bool:
        return self.source != OWN

    @property
    def is_audit(self) -> bool:
        """An import with no grades has no pick, and its page opens with its bill."""
        return self.is_imported and not self.scored_episodes

    @property
    def has_withheld_arms(self) -> bool:
        return not all(row["is_fit"] for row in self.arms)

    @property
    def shown_arms(self) -> Row:
        """The filter for the episodes behind a total, which has none of the withheld arms."""
        return {"arm": tuple(self.fit_arms)} if self.has_withheld_arms else {}

    def select(self, query: str, **parameters: object) -> list[Row]:
        return select(self.release, query, run=self.run_id, **parameters)

    def has_mart(self, name: str) -> bool:
        """A release from an earlier version lacks the marts that were added since."""
        return (name,) in self.release.execute("show tables").fetchall()

    @cached_property
    def arms(self) -> list[Row]:
        """The run's arms with their quality, withheld ones included."""
        return self.select("from arms join run_quality using (run_id, arm) where run_id = $run order by arm")

    @property
    def is_replay(self) -> bool:
        return any(row["harness"] == "replay" for row in self.arms)

    @cached_property
    def scorecard(self) -> list[Row]:
        return self.select("from scorecard where run_id = $run order by rank, success_rate desc, arm")

    @cached_property
    def fit_arms(self) -> list[str]:
        """The names of the fit arms, in the scorecard's order, which every section keeps."""
        return [row["arm"] for row in self.scorecard or self.arms if row.get("is_fit", True)]

    @cached_property
    def other_costs(self) -> str:
        """What the scorecard's total cost adds to the model's."""
        has_losses = any(row.get("loss_usd") for row in self.cells("cost", f"condition = '{CLEAN}'"))
        return "people, infrastructure and stated losses" if has_losses else "people and infrastructure"

    @cached_property
    def markers(self) -> Markers:
        markers = Markers()
        markers.assign(row["arm"] for row in self.arms)
        return markers

    @cached_property
    def conditions(self) -> list[str]:
        """The conditions that the run planned, with the clean one first and the load sweep last."""
        names = [row["condition"] for row in self.select("select distinct condition from cost where run_id = $run")]
        return sorted(names, key=lambda name: (name != CLEAN, name == LOAD, name))

    def cells(self, mart: str, where: str = "true") -> list[Row]:
        """A mart's rows for the fit arms, in the order of arms, then of conditions, then of suites."""
        query = f"""
            from {mart} where run_id = $run and list_contains($arms, arm) and {where}
            order by list_position($arms, arm), list_position($conditions, condition), list_position($suites, suite),
                columns(*)
        """
        return self.select(query, arms=self.fit_arms, conditions=self.conditions, suites=self.suites)

    def by_suite(self, mart: str, where: str) -> dict[str, list[Row]]:
        """A mart's rows for the fit arms, in the largest suites that have any."""
        suites: dict[str, list[Row]] = {suite: [] for suite in self.suites}
        for row in self.cells(mart, where):
            suites[row["suite"]].append(row)
        return dict([(suite, rows) for suite, rows in suites.items() if rows][:MAX_SUITES])

    def covers(self, rows: Iterable[Row]) -> str:
        """A sentence on which suites and conditions the rows are of, and one on the rest of the run."""
        cells = {(row["suite"], row["condition"]) for row in rows}
        return self.covers_only({suite for suite, _ in cells}, {condition for _, condition in cells})

    def covers_only(self, suites: Collection[str], conditions: Collection[str]) -> str:
        shown, others = ([name for name in self.suites if (name in suites) == each] for each in (True, False))
        rest = _conditions_in_words([name for name in self.conditions if name not in conditions])
        rest += [_suites_in_words(others)] * bool(others)
        rest += ["withheld arms"] * self.has_withheld_arms
        under = " and ".join(_conditions_in_words([name for name in self.conditions if name in conditions]))
        covered = f"Covers {_suites_in_words(shown)}, under {under}."
        return f"{covered} Leaves out {listed(rest, show=str)}." if rest else covered


def grouped(rows: Iterable[Row], key: Callable[[Row], _Key]) -> dict[_Key, list[Row]]:
    """The rows by their key, in the order in which each key first appears."""
    groups: dict[_Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def _suites_in_words(names: list[str]) -> str:
    return f"the suite{'s' * (len(names) > 1)} {listed(names, MAX_SUITES)}"


def _conditions_in_words(names: list[str]) -> list[str]:
    plain = [name for name in names if name != LOAD]
    worded = [f"the {listed(plain, 12)} condition{'s' * (len(plain) > 1)}"] if plain else []
    return worded + ["the load sweep"] * (LOAD in names)


def read_run(release: Connection, run_id: str) -> Run | None:
    return next(iter(read_runs(release, run_id)), None)


def read_runs(release: Connection, only: str | None = None, raw: Path | None = None) -> list[Run]:
    """The release's runs: the user's own, then dated imports, then undated ones, and of each the newest first."""
    query = f"""
        with suites as (
            select run_id, suite, count(distinct task_id) as tasks from task_results
            where run_id = coalesce($only, run_id) group by all
        ),
        contents as (
            select run_id, sum(tasks) as tasks, list(suite order by suites.tasks desc, suite) as suites
            from suites group by all
        )
        select
            run_id, benchmark, source, started_at, {IS_DATED} as is_dated,
            coalesce(tasks, 0) as tasks, coalesce(suites, []) as suites,
            count(*) as arm_count, sum(planned_episodes) as planned_episodes, sum(scored_episodes) as scored_episodes
        from arms join run_quality using (run_id, arm) left join contents using (run_id)
        where run_id = coalesce($only, run_id)
        group by all order by started_at desc, run_id desc
    """
    runs = [Run(release, **row, raw=raw) for row in select(release, query, only=only)]
    return sorted(runs, key=lambda run: (run.is_imported, not run.is_dated))
