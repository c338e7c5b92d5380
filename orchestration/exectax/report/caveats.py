"""What a reader must know before trusting a run's pick: the arms that are missing, and what the figures leave out."""

from markupsafe import Markup

from exectax.report.early_stops import early_stops
from exectax.report.formats import arm_names, counted, listed, plain
from exectax.report.judges import favoured_by_deciding_judge
from exectax.report.needs import stated_needs
from exectax.report.runs import Run, grouped
from exectax.units import Row


def missing_arms(run: Run) -> list[Markup]:
    """A sentence for each cause for which arms were withheld, and for each fit arm that stopped short."""
    withheld = grouped((row for row in run.arms if not row["is_fit"]), _why_withheld)
    sentences = [
        Markup("{} {} missing from the comparison: {}").format(arm_names(rows), "are" if rows[1:] else "is", why)
        for why, rows in withheld.items()
    ]
    sentences += early_stops(run)
    return sentences + [
        Markup("{} has {} left to run: {}").format(arm_names([row]), counted(left, "episode"), plain(row["cause"]))
        for row in run.arms
        if row["is_fit"] and (left := row["pending_episodes"]) and row.get("cause")
    ]


def reason_and_cause(arm: Row) -> str:
    """The rule that withheld an arm and, if it lost its episodes, what they were lost to."""
    if arm.get("cause") and _has_too_few(arm):
        return f"{arm['reason']}. Cause: {plain(' '.join(arm['cause'].split()))}"
    return str(arm["reason"])


def _has_too_few(arm: Row) -> bool:
    share = arm["lowest_completed_share"]
    return share is not None and share < arm["min_scored"]


def _why_withheld(arm: Row) -> str:
    if not _has_too_few(arm):
        return plain(arm["reason"])
    completed = arm["scored_episodes"] + arm["ungraded_episodes"]
    # A release from an earlier version has no cause.
    return plain(arm.get("cause") or f"only {completed:,} of {counted(arm['planned_episodes'], 'episode')} completed.")


def caveats(run: Run) -> list[Markup]:
    rows, bounds = run.scorecard, stated_needs(run.arms[0]).items()
    eligible = [row for row in rows if row["meets_needs"]]
    picked = [row for row in rows if row.get("is_pick")]
    winners = [row for row in rows if row.get("is_pick") or row["is_most_accurate"] or row["is_best_value"]]
    pick_by = run.arms[0].get("pick_by", "success_rate")
    is_held = {flag: bool(rows[1:]) and any(row[flag] for row in rows) for flag in ("is_best_value", "is_fastest")}
    pick_total = picked[0]["total_cost_per_success_usd"] if picked else None
    doubts = {
        "The interval of {} reaches past a need, so meeting it is not certain.": [
            row for row in picked if any(need.may_be_missed(row, bound) for need, bound in bounds)
        ],
        "The pick leaves out {}, for which the figure that it goes by is unknown.": [
            row
            for row in eligible
            if picked and row["pick_rank"] is None and row["success_rate"] != 0 and not row.get("is_stopped_early")
        ],
        "{} is shown to solve fewer tasks than another arm, and cost per success puts no price on a failure.": [
            row for row in picked if pick_by == "cost_per_success_usd" and not row["is_most_accurate"]
        ],
        "Some episodes of {} made no call through the gateway, so its model may not have earned their grades.": [
            row for row in winners if row.get("episodes_without_calls")
        ],
        "Some grades of {} come from its own model, which tends to overrate its work.": [
            row for row in winners if row["is_self_judged"]
        ],
        "The judge that decides is shown to favour its own model, which raises the success rate of {}.": (
            favoured_by_deciding_judge(run)
        ),
        "The prices of {} are illustrative, so what is said of cost is too.": [
            row for row in eligible if row["is_price_illustrative"]
        ],
        "Best value leaves out {}, whose cost is unknown.": [
            row for row in eligible if is_held["is_best_value"] and row["cost_per_task_usd"] is None
        ],
        f"Best value counts only the model: with {run.other_costs}, a success costs more with {{}} than "
        "with the pick.": [
            row
            for row in eligible
            if pick_total is not None
            and row["is_best_value"]
            and not picked[0]["is_best_value"]
            and (row["total_cost_per_success_usd"] or 0) > pick_total
        ],
        "Fastest leaves out {}, which solved nothing.": [
            row for row in eligible if is_held["is_fastest"] and row["success_rate"] == 0
        ],
        "The times of {} decide nothing, since exectax or its machine was too busy to measure them. "
        "Run fewer arms or episodes at once.": [row for row in rows if row.get("is_time_doubtful")],
        "The times of {} include starting its program for each episode.": [
            row for row in run.arms if row["harness"] == "command" and row["is_fit"] and rows[1:]
        ],
    }
    needs = listed((need.worded(bound) for need, bound in bounds), most=len(bounds))
    stated = [Markup("Only arms that meet the needs can be picked: {}.").format(needs)] if bounds else []
    return stated + [Markup(doubt).format(arm_names(arms)) for doubt, arms in doubts.items() if arms]
