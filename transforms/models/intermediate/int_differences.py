from dataclasses import asdict

import pandas as pd

from exectax.statistics.comparing import compare
from exectax.statistics.samples import read_samples

PAIR = ["run_id", "arm", "other_run_id", "other_arm"]
TYPES = (
    dict.fromkeys([*PAIR, "metric", "verdict"], "string")
    | dict.fromkeys(["value", "other_value", "difference", "ci_low", "ci_high"], "float64")
    | dict.fromkeys(["shared_tasks", "shared_clusters", "more_tasks_needed"], "Int64")
)


def model(dbt, session):
    clean = dbt.ref("episodes").filter("condition = 'clean'")
    samples = read_samples(clean, dbt.ref("task_results"), "run_id, arm")
    rows = [
        dict(zip(PAIR, pair, strict=True)) | asdict(comparison)
        for *pair, tests in dbt.ref("int_pairs").select(*PAIR, "tests").fetchall()
        for comparison in compare(samples[pair[0], pair[1]], samples[pair[2], pair[3]], tests)
    ]
    return pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES)
