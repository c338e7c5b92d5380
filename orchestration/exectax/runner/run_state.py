"""A run's progress and spend. The raw logs are its only source, so it holds across processes and resumes."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from exectax import records
from exectax.errors import StorageError
from exectax.rawlog import log_files, read_file
from exectax.runner.spend import Spend
from exectax.specs.arms import workers_of
from exectax.specs.benchmark import CUSTOMER, JUDGE

_TYPES = (
    "run",
    "arm",
    "judge",
    "customer",
    "episode",
    "attempt",
    "request",
    "reply",
    "result",
    "regrade",
    "early_stop",
)


@dataclass(frozen=True)
class Progress:
    episodes_done: int
    episodes: int
    calls: int
    spend_usd: float | None
    skipped: int
    others_calls: int
    """Those of `calls` that a judge or a played customer made."""

    @property
    def pending(self) -> int:
        return self.episodes - self.episodes_done - self.skipped


class RunState:
    def __init__(
        self, folder: Path, own_files: Collection[Path] = (), on_line: Callable[[records.Record], None] | None = None
    ) -> None:
        """The lines of `own_files` are not read: their writer hands them to `add`."""
        self.calls = self._others_calls = 0
        self.budget_usd: float | None = None
        self.attempts: Counter[str] = Counter()
        """The latest attempt's number, for each pending episode that has been started."""
        self.unserved: set[str] = set()
        """Episodes that have lost an attempt to the provider."""
        self.stop_lines: dict[str, records.EarlyStop] = {}
        """Each arm's latest, whether or not it holds."""
        self._stops_early = False
        self._not_begun: defaultdict[str, set[str]] = defaultdict(set)
        self._on_line = on_line
        self._stops: dict[str, records.Result] = {}
        self._planned_at: datetime | None = None
        self._folder = folder
        self._own_files = own_files
        self._offsets: dict[Path, int] = {}
        self._arms: dict[str, str] = {}
        self._done: set[str] = set()
        self._voids: Counter[str] = Counter()
        self._other_payers = {"judge": JUDGE, "simulated_user": CUSTOMER}
        """By purpose. Each judge that a run has had is a payer of its own, with its own prices."""
        self._other_calls: dict[tuple[str, int, int], str] = {}
        self._spends: defaultdict[str, Spend] = defaultdict(Spend)
        self.refresh()

    def refresh(self) -> None:
        for path in log_files(self._folder):
            offset = self._offsets.get(path, 0)
            if path not in self._own_files and path.stat().st_size > offset:
                for record, end in read_file(path, _TYPES, offset):
                    self.add(record)
                    self._offsets[path] = end

    def add(self, record: records.Record) -> None:
        if self._on_line:
            self._on_line(record)
        match record:
            case records.EarlyStop():
                last = self.stop_lines.get(record.arm, record)
                self.stop_lines[record.arm] = max(record, last, key=lambda line: line.decision)
            case records.Run():
                self._stops_early = record.stop_early
                self.budget_usd, self._planned_at = record.budget_usd, record.logged_at
            case records.Arm():
                self._spends[record.arm].set_prices(record.prices)
                if record.worker_model:
                    self._spends[workers_of(record.arm)].set_prices(record.worker_model.prices)
            case records.Judge(is_further=True):
                self._spends[f"{JUDGE} {record.model}"].set_prices(record.prices)
            case records.Judge():
                self._other_payers["judge"] = payer = f"{JUDGE} {record.model}"
                self._spends[payer].set_prices(record.prices)
            case records.Customer():
                self._spends[CUSTOMER].set_prices(record.prices)
            case records.Episode():
                self._arms[record.episode_id] = sys.intern(record.arm)
                self._not_begun[record.arm].add(record.episode_id)
            case records.Attempt() if self.is_pending(record.episode_id):
                self._not_begun[self._arms.get(record.episode_id, "")].discard(record.episode_id)
                self.attempts[record.episode_id] = max(self.attempts[record.episode_id], record.episode_attempt)
            case records.Request(model=str(), agent=str()) if workers_of(self._arm_of(record)) in self._spends:
                self.calls += 1
                call = record.episode_id, record.episode_attempt, record.call
                self._other_calls[call] = workers_of(self._arm_of(record))
            case records.Request():
                self.calls += 1
                self._others_calls += record.purpose in records.NOT_THE_ARMS
                if other := f"{JUDGE} {record.judge}" if record.judge else self._other_payers.get(record.purpose):
                    self._other_calls[record.episode_id, record.episode_attempt, record.call] = other
            case records.Reply():
                other = self._other_calls.get((record.episode_id, record.episode_attempt, record.call))
                self._spends[other or self._arm_of(record)].add(record)
            case records.Result(end_reason="arm_stopped"):
                self._stops[self._arm_of(record)] = record
            case records.Graded() if record.status != "stopped" and self.is_pending(record.episode_id):
                if record.end_reason == "provider_failed":
                    self.unserved.add(record.episode_id)
                self._voids[record.episode_id] += record.status == "void"
                if record.status != "void" or self._voids[record.episode_id] >= records.MAX_VOID_ATTEMPTS:
                    self._done.add(record.episode_id)
                    del self.attempts[record.episode_id], self._voids[record.episode_id]

    def is_pending(self, episode_id: str) -> bool:
        return episode_id not in self._done

    def answers_without_cost(self, arm: str) -> int:
        return self._spends[self._other_payers["judge"] if arm == JUDGE else arm].answers_without_cost

    def logged_stop(self, arm: str) -> str | None:
        """Why the arm has been stopped, in any suite or process, since the run was last started or resumed."""
        stop = self._stops.get(arm)
        is_current = stop and stop.logged_at and self._planned_at and stop.logged_at > self._planned_at
        return stop.detail if stop and is_current else None

    @property
    def early_stops(self) -> list[str]:
        """The arms that `stop_early` has stopped."""
        return [arm for arm, line in self.stop_lines.items() if self._stops_early and line.stopped_by]

    @property
    def progress(self) -> Progress:
        skipped = sum(len(self._not_begun[arm]) for arm in self.early_stops)
        return Progress(len(self._done), len(self._arms), self.calls, self.spend_usd, skipped, self._others_calls)

    @property
    def spend_usd(self) -> float | None:
        """The spend on the calls whose cost is known, the judge's and the customer's included."""
        known = [spend.usd for spend in self._spends.values() if spend.usd is not None]
        return sum(known) if known else None

    def _arm_of(self, event: records.Event) -> str:
        if event.episode_id not in self._arms:
            raise StorageError(f"{self._folder}: the plan lacks episode {event.episode_id}. Restore it from a backup.")
        return self._arms[event.episode_id]
