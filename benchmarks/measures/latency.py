"""Whether the latency that a release reports is the provider's, and not the harness's queue."""

from collections.abc import Iterator

import duckdb

from benchmarks.figures import Figure
from benchmarks.provider import SLOW_S
from benchmarks.workload import SLOW_CONCURRENCY, Bench


def latency(bench: Bench) -> Iterator[Figure]:
    calls = duckdb.read_parquet(str(bench.small_home.latest / "calls.parquet"))
    ((p50_ms, p95_ms),) = calls.aggregate("median(latency_ms), quantile_cont(latency_ms, 0.95)").fetchall()
    yield Figure(
        f"recorded p95 of a provider that takes {SLOW_S:g} s, {SLOW_CONCURRENCY} episodes at once",
        "within 50 ms",
        f"{p95_ms:,.0f} ms (median {p50_ms:,.0f} ms)",
        abs(p95_ms - 1000 * SLOW_S) <= 50,
    )
