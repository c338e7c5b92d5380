"""Failed episodes by primary cause, each cause with examples."""

from dataclasses import dataclass
from operator import itemgetter

from exectax.report.evidence import episodes
from exectax.report.parts import Cell, Table
from exectax.report.runs import Run, grouped
from exectax.report.timelines import Timeline, timelines
from exectax.units import Row, number

MAX_EXAMPLES = 36
EXAMPLES_PER_MODE = 6
MEANINGS = {
    "refusal": "Refused the task, or gave up without trying.",
    "format_exhaustion": "Ran out of attempts at a well-formed reply.",
    "tool_superstition": "Repeated a call that had failed for good.",
    "loop": "Went round in circles while nothing changed.",
    "unverified_write": "Trusted a write that was lost, and never read it back.",
    "ignored_error": "Went on as if a failed call had worked.",
    "tool_misuse": "Used the wrong tool, arguments or values.",
    "side_effect": "Made a change that the task forbids, or made one twice.",
    "context_abandonment": "Made progress, then kept acting without any.",
    "premature_termination": "Stopped with part of the task undone.",
    "ungrounded_answer": "Gave an answer that it had seen nowhere.",
    "misstatement": "Failed only on what it said, or left unsaid.",
    "reasoning_collapse": "Was confident, met no error, and was wrong.",
    "step_limit": "Ran out of steps.",
    "silent_failure": "Claimed success, and no other rule says why it failed.",
    "unexplained": "Failed in a way that no rule describes.",
}


@dataclass(frozen=True)
class Mode:
    name: str
    meaning: str
    total: Cell
    episodes: int
    by_arm: dict[str, int]
    by_condition: dict[str, Cell]
    table: Table
    """The count for each arm under each condition."""
    examples: list[Timeline]


@dataclass(frozen=True)
class Failures:
    modes: list[Mode]
    covers: str
    unchecked: list[str]
    """The modes that some logs lack the facts to show."""


def failures(run: Run) -> Failures | None:
    cells = run.cells("failure_modes")
    by_mode = grouped((row for row in cells if row["primary_episodes"]), itemgetter("failure_mode"))
    if not by_mode:
        return None
    examples = timelines(run, _examples(run, MAX_EXAMPLES))
    scored = {(row["arm"], row["condition"]) for row in cells}
    modes = [_mode(run, name, rows, scored, examples) for name, rows in by_mode.items()]
    unchecked = sorted({row["failure_mode"] for row in cells if row["unknown_episodes"]})
    return Failures(sorted(modes, key=lambda mode: (-mode.episodes, mode.name)), run.covers(cells), unchecked)


def _mode(run: Run, name: str, rows: list[Row], scored: set[tuple[str, str]], examples: list[Timeline]) -> Mode:
    """`scored` holds each arm and condition that has a scored episode."""

    def count(**filters: str) -> int:
        return sum(row["primary_episodes"] for row in rows if filters.items() <= row.items())

    def cell(**filters: str) -> Cell:
        evidence = episodes(run.shown_arms | filters, outcome="failure", failure_mode=name)
        return Cell(number(count(**filters)), evidence=evidence if count(**filters) else None)

    def arm_cell(arm: str, condition: str) -> Cell:
        return cell(arm=arm, condition=condition) if (arm, condition) in scored else Cell("not scored")

    conditions = [each for each in run.conditions if any(condition == each for _, condition in scored)]
    by_arm = {row["arm"]: count(arm=row["arm"]) for row in rows}
    table = Table("", conditions, [(arm, [arm_cell(arm, each) for each in conditions]) for arm in by_arm])
    by_condition = {each: cell(condition=each) for each in conditions if conditions[1:]}
    own = [example for example in examples if example.episode["primary_cause"] == name]
    return Mode(name, MEANINGS[name], cell(), count(), by_arm, by_condition, table, own)


def _examples(run: Run, most: int) -> list[Row]:
    """Failed episodes to show, taken from each mode and arm in turn, so that a cap keeps the widest variety."""
    query = """
        with failed as (
            select *,
                row_number() over (partition by primary_cause, arm order by condition != 'clean', episode_id) as nth
            from diagnoses where run_id = $run and list_contains($arms, arm) and not is_success
        ),
        chosen as (
            select episode_id, primary_cause, labels, first_bad_step,
                row_number() over (partition by primary_cause order by nth, list_position($arms, arm)) as turn
            from failed qualify turn <= $each order by turn, primary_cause limit $most
        )
        select chosen.*, episodes.* exclude (episode_id), goal
        from chosen join episodes using (episode_id) join task_results using (run_id, arm, suite, condition, task_id)
        order by turn
    """
    return run.select(query, arms=run.fit_arms, each=EXAMPLES_PER_MODE, most=most)
