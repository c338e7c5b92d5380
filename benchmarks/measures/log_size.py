"""What the raw log spends on a call, the plan and the escaping of the body included."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.workload import Bench
from exectax.rawlog import log_files, read_run
from exectax.records import Reply, Step


def log_size(bench: Bench) -> Iterator[Figure]:
    records = list(read_run(bench.sample_logs))
    bodies = [record.body or "" for record in records if isinstance(record, Reply)]
    observations = [record.observation or "" for record in records if isinstance(record, Step)]
    logged_bytes = sum(path.stat().st_size for path in log_files(bench.sample_logs))
    per_call = (logged_bytes - len("".join(bodies + observations).encode())) / len(bodies)
    yield Figure(
        "raw log a call, beyond the provider's body and the new observation",
        "under 1 kB",
        f"{per_call:,.0f} bytes",
        per_call < 1000,
    )
