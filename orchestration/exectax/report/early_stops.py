"""How the report, the terminal and the gate word what `stop_early` did. An earlier release has no such columns."""

from markupsafe import Markup

from exectax.metrics import METRICS
from exectax.report.formats import arm_name, arm_names, counted
from exectax.report.needs import NEEDS
from exectax.report.runs import Run, grouped
from exectax.units import Row

_UNPAIRED = """
    with stopped as (select arm from run_quality where run_id = $run and is_stopped_early)
    select distinct arm
    from (select run_id, arm, baseline_arm from harness_effect union select run_id, arm, baseline_arm from coordination)
    where run_id = $run and baseline_arm is not null and (arm in (from stopped) or baseline_arm in (from stopped))
    order by arm
"""


def why_stopped(row: Row) -> Markup:
    """What an arm was shown to do, from its row of `run_quality` or `scorecard`."""
    by = row["stopped_by"]
    if by in NEEDS:
        return Markup("to miss the need on {}").format(NEEDS[by].label)
    label = METRICS[by].label if by in METRICS else "total cost per success"
    return Markup("to lose on {}, most clearly to {}").format(label, arm_name(row["lost_to"]))


def early_stops(run: Run) -> list[Markup]:
    """A sentence for each reason for which arms were stopped, and one for each doubt about those stops."""
    stopped = [row for row in run.arms if row.get("is_stopped_early")]
    reasons = grouped(stopped, why_stopped)
    sentences = [
        Markup("{} {} stopped early, once shown {}: {} skipped.").format(
            arm_names(rows),
            "were" if rows[1:] else "was",
            why,
            counted(sum(row["skipped_episodes"] for row in rows), "episode"),
        )
        for why, rows in reasons.items()
    ]
    standing = {row["arm"] for row in run.scorecard if row.get("pick_rank") or row.get("is_stopped_early")}
    unpaired = run.select(_UNPAIRED) if stopped else []
    doubts = {
        "The arm that beat {} can't be picked now. To compare them in full, resume the run without stop_early.": [
            row for row in stopped if row["lost_to"] and row["lost_to"] not in standing
        ],
        "What guards or a team change in {} is not measured, since an arm was stopped early. "
        "A comparison of the two arms pairs them.": unpaired,
        "A regrade doesn't decide the stop of {} again. Resuming the run does.": [
            row for row in run.scorecard if row.get("is_stopped_early") and row["regraded_episodes"]
        ],
    }
    return sentences + [Markup(doubt).format(arm_names(rows)) for doubt, rows in doubts.items() if rows]
