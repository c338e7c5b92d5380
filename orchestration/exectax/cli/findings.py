"""What a run's scorecard comes to: the pick, and what changed since the previous run."""

from typing import Any

from exectax.cli.figures import LABELS, figure
from exectax.cli.terminal import say

_PICKS = {
    "is_most_accurate": ("Most accurate", "success_rate"),
    "is_best_value": ("Best value", "cost_per_success_usd"),
    "is_fastest": ("Fastest", "episode_p50_ms"),
}


def print_pick(rows: list[dict[str, Any]]) -> None:
    for row in rows:
        if row["missed_needs"]:
            say(f"Misses a need: {row['arm']}: {row['missed_needs']}", "yellow")
        elif row["unjudged_needs"]:
            say(f"Can't be judged on a need: {row['arm']}: {row['unjudged_needs']}", "yellow")
    if len(rows) < 2:
        return
    eligible = [row for row in rows if row["meets_needs"]]
    if eligible and all(row["success_rate"] == 0 for row in eligible):
        say("No pick: no eligible arm solved a task.")
        return
    if 0 < len(eligible) < len(rows):
        say("Of the arms that meet the needs:")
    for column, (title, metric) in _PICKS.items():
        if holders := [row for row in rows if row[column]]:
            names = ", ".join(row["arm"] + " (solved nothing)" * (row["success_rate"] == 0) for row in holders)
            is_testable = any(row[f"{metric}_ci_low"] is not None for row in holders)
            tie = " (a tie on this evidence)" if is_testable else " (too few tasks to tell)"
            say(f"{title}: {names}{tie * (len(holders) > 1)}")
    failing = [row["arm"] for row in eligible if row["success_rate"] == 0]
    if failing and any(row["is_fastest"] for row in rows):
        say(f"Fastest leaves out {', '.join(failing)}, which solved nothing.")
    unpriced = [row["arm"] for row in eligible if row["cost_per_task_usd"] is None]
    if unpriced and any(row["is_best_value"] for row in rows):
        say(f"Best value leaves out {', '.join(unpriced)}, whose cost is unknown.", "yellow")


def print_changes(rows: list[dict[str, Any]]) -> None:
    for row in rows:
        metric = row["metric"]
        if metric == "reported_model":
            what = f"the provider's model name went from {row['previous_reported_model']} to {row['reported_model']}"
        else:
            what = (
                f"{LABELS[metric]} went from {figure(metric, row['previous_value'])} to {figure(metric, row['value'])}"
            )
        since = f"since run {row['previous_run_id']}" + (", and its spec changed" if row["is_spec_changed"] else "")
        title, style = ("Regression", "red") if row["is_regression"] else ("Improvement", "green")
        say(f"{title}: {row['arm']}: {what} {since}", style)
