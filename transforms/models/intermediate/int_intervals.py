import numpy as np
import pandas as pd

from exectax.statistics.estimates import ALPHA
from exectax.statistics.intervals import percentile
from exectax.statistics.metrics import METRICS
from exectax.statistics.samples import read_samples, timings

KEY = ["run_id", "arm", "suite", "condition"]
CALL_LEVELS = {"call_p50_ms": 0.5, "call_p95_ms": 0.95}
ENDS = [f"{metric}_ci_{end}" for metric in [*METRICS, *CALL_LEVELS] for end in ("low", "high")]


def model(dbt, session):
    episodes, tasks = dbt.ref("episodes"), dbt.ref("task_results")
    calls = dbt.ref("calls").filter("is_arm_call and is_answered and latency_ms is not null")
    calls = calls.select("episode_id, latency_ms").join(episodes, "episode_id")
    clean = "condition = 'clean'"
    rows = [
        *intervals(episodes, calls, tasks, "run_id, arm, suite, condition"),
        *intervals(episodes.filter(clean), calls.filter(clean), tasks, "run_id, arm, null, condition"),
    ]
    types = dict.fromkeys(KEY, "string") | {"clusters": "int64"} | dict.fromkeys(ENDS, "float64")
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def intervals(episodes, calls, tasks, by):
    per_cluster = calls.aggregate(f"[{by}] as sample, cluster_id, list(latency_ms) as times", "sample, cluster_id")
    per_sample = per_cluster.aggregate("sample, list(times order by cluster_id)", "sample").fetchall()
    latencies = {tuple(key): timings(times, np.arange(len(times))) for key, times in per_sample}
    for key, sample in read_samples(episodes, tasks, by).items():
        sums = sample.clustered([task.cluster_id for task in sample.tasks])
        call_times = latencies.get(key, timings([], np.arange(0)))
        estimates = [estimate(sums, ALPHA) for estimate in METRICS.values()]
        estimates += [percentile(call_times, level, ALPHA) for level in CALL_LEVELS.values()]
        ends = [float(end) for estimate in estimates for end in (estimate.low, estimate.high)]
        yield *key, np.count_nonzero(sums.completed_episodes), *ends
