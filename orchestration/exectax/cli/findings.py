"""What a run's scorecard comes to: the pick, and what changed since the previous run."""

from typing import Any

from exectax.cli.figures import LABELS, figure
from exectax.cli.terminal import say

_PICKS = {"is_most_accurate": "Most accurate", "is_best_value": "Best value", "is_fastest": "Fastest"}


def print_pick(rows: list[dict[str, Any]]) -> None:
    for row in rows:
        if row["missed_needs"]:
            say(f"Misses a need: {row['arm']}: {row['missed_needs']}", "yellow")
        elif row["unjudged_needs"]:
            say(f"Can't be judged on a need: {row['arm']}: {row['unjudged_needs']}", "yellow")
    if len(rows) < 2:
        return
    for column, title in _PICKS.items():
        if arms := [row["arm"] for row in rows if row[column]]:
            say(f"{title}: {', '.join(arms)}{' (a tie on this evidence)' if len(arms) > 1 else ''}")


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
