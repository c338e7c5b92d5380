"""A replay of traffic in figures and words, for the terminal, Dagster, the report and the viewer alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

from exectax.report.formats import counted, listed, plain
from exectax.report.runs import Run, grouped
from exectax.units import Row

NOT_SUCCESS = "Agreement is not success: a logged reply may be wrong, and another may be right."
RATES = {
    "agreement_rate": "compared_calls",
    "tool_call_rate": "logged_tool_replies",
    "same_tool_rate": "logged_tool_replies",
    "same_arguments_rate": "logged_tool_replies",
    "extra_call_rate": "logged_text_replies",
}
"""Each rate of the mart `agreement`, with the column that counts the calls of which it is a share."""
RATES_IN_WORDS = (
    "Full agreement is a well-formed reply with the log's tool calls, or like it none. The next three are of the "
    "requests at which the log called a tool, and an extra call is of those at which it called none."
)
COSTS = ("judged_execution_tax", "cost_per_task_usd", "call_p50_ms", "call_p95_ms")
_QUERY = """
    select agreement.*, columns('^(cost_per_task_usd|call_p(50|95)_ms|is_price_illustrative)')
    from agreement
    inner join cost using (run_id, arm, suite, condition)
    inner join latency using (run_id, arm, suite, condition)
    where run_id = $run and condition = 'clean' and list_contains($arms, arm)
    order by suite, is_noise_floor desc, agreement_rate desc nulls last, arm
"""


@dataclass(frozen=True)
class Replayed:
    suites: dict[str, list[Row]]
    """The fit arms' figures in each suite: the noise floor first, and then the closest to the log."""
    notes: list[str]


def replayed(run: Run) -> Replayed | None:
    """None unless the run replayed traffic."""
    if not run.is_replay:
        return None
    suites = grouped(run.select(_QUERY, arms=run.fit_arms), itemgetter("suite"))
    left_out = run.select("from unreplayed_calls where run_id = $run order by arm nulls first, calls desc, reason")
    notes = [
        f"{suite}: {note}" if len(suites) > 1 else note
        for suite, rows in suites.items()
        for note in (*_on_figures(rows), *(_on_left_out(row) for row in left_out if row["suite"] == suite))
    ]
    return Replayed(suites, notes)


def _on_figures(rows: list[Row]) -> Iterator[str]:
    if floors := [row["arm"] for row in rows if row["is_noise_floor"]]:
        yield f"The noise floor is {listed(floors)}, on the logged model: it shows how far that model repeats itself."
    elif any(row["same_model_calls"] for row in rows):
        yield "The log holds several models, so no arm is the noise floor. Choose one model's calls with `tags`."
    else:
        yield "No arm here is on the logged model. Add one for the noise floor: how far that model repeats itself."
    fullest = max(rows, key=lambda row: row["replayed_calls"])
    if uncompared := fullest["replayed_calls"] - fullest["compared_calls"]:
        causes = {
            "whose logged reply is malformed, refused, an error or missing": fullest["logged_failures"],
            "with no tool call to compare, such as requests without tools": uncompared - fullest["logged_failures"],
        }
        said = ", and ".join(f"{counted(count, 'call')} {cause}" for cause, count in causes.items() if count)
        yield f"In the tax, cost and latency, but not in the agreement: {said}."
    if unjudged := max(row["unjudged_calls"] for row in rows):
        yield f"The tax leaves out calls that have no schema to judge them by: up to {unjudged:,} for each arm."
    for row in rows:
        if unanswered := row["planned_episodes"] - row["replayed_calls"]:
            yield f"The rates of {plain(row['arm'], 80)} leave out {counted(unanswered, 'request')} with no answer."


def _on_left_out(row: Row) -> str:
    who = f"Left out of {plain(row['arm'], 80)}'s figures" if row["arm"] else "Not replayed"
    example = "" if row["cause"] == "not_drawn" else f" (such as {plain(row['example'], 200)})"
    return f"{who}: {counted(row['calls'], 'call')}: {plain(row['reason'])}{example}."
