"""A failure's primary cause, and its first wrong action that was never put right."""

import pytest

from exectax.records import ReferenceStep, canonical
from tests.support.logs import RunLog
from tests.support.play import follow_reference
from tests.support.policies import run_policies


def act(action, fields=None, **arguments):
    return {"action": action, "arguments": canonical(arguments), "is_write": False, "changes": []} | (fields or {})


def read(order):
    return act("get", {"observation": f"order {order} is open"}, order=order)


def write(order, amount=5):
    return act("refund", {"is_write": True, "changes": [f"refunds.{order}"]}, order=order, amount=amount)


def click(name, **fields):
    return act("click", {"target": name, "observation": name} | fields, ref=name)


def lost(step, kind="lost_write"):
    return step | {"changes": [], "fault": kind}


def failed(step, **fields):
    return step | {"changes": [], "is_error": True, "is_transient": False} | fields


def met(step):
    return step | {"milestones_met": 1}


def harm(path, standing):
    return act("set", {"is_write": True, "changes": [path], "side_effects": standing}, path=path, to=standing)


A, B, C = "O-1", "O-2", "O-3"
REFUND, BOTH = [write(A)], [write(A), write(B)]
SAVE = click("Save", is_write=True, changes=["saved"])
DROPPED = lost(SAVE, "dropped_write")
SEARCH, REWORDED = act("search", query="refunds"), act("search", query="refund rules")
SAID_WRONG = {"is_misstatement": True, "is_answer_grounded": True}

# The reference, whose every write is a milestone; the steps before `finish`; the cause; and the first bad step.
CASES = {
    "lost-write": (REFUND, [read(A), lost(write(A))], "unverified_write", 2),
    "lost-with-no-fault-of-ours": (REFUND, [write(A) | {"changes": []}], "unverified_write", 1),
    "lost-then-on-to-the-next": (BOTH, [lost(write(A)), read(B), met(write(B))], "unverified_write", 1),
    "lost-and-read-back": (REFUND, [lost(write(A)), read(A)], "premature_termination", 3),
    "lost-and-seen-in-a-list": (
        REFUND,
        [lost(write(A)), act("list", {"observation": f"{A} is open"}, customer="Ada")],
        "premature_termination",
        3,
    ),
    "lost-and-the-new-record-sought": (
        REFUND,
        [lost(write(A)) | {"observation": "made R-9"}, failed(act("get_refund", refund="R-9")), read(B)],
        "premature_termination",
        4,
    ),
    "lost-and-the-read-timed-out": (
        REFUND,
        [lost(write(A)), failed(read(A), is_transient=True)],
        "unverified_write",
        1,
    ),
    "lost-and-made-again": (BOTH, [lost(write(A)), met(write(A))], "premature_termination", 3),
    "form-dropped": ([SAVE], [click("Edit"), DROPPED], "unverified_write", 2),
    "first-form-dropped": ([SAVE, SAVE], [DROPPED, click("Next"), met(SAVE)], "unverified_write", 1),
    "form-dropped-and-checked": ([SAVE], [DROPPED, click("Orders")], "premature_termination", 3),
    "form-that-changes-nothing": ([SAVE], [SAVE | {"changes": []}], "premature_termination", 2),
    "loop": (REFUND, [read(A)] * 4, "loop", 2),
    "loop-left": (REFUND, [*[read(A)] * 4, write(A, 6)], "tool_misuse", 5),
    "second-loop": (REFUND, [*[read(A)] * 3, *[read(B)] * 3], "loop", 5),
    "vain-call": (REFUND, [read(A), *[failed(act("void", order=C))] * 3], "tool_superstition", 2),
    "vain-call-of-the-reference": (REFUND, [failed(write(A))] * 2, "tool_superstition", 1),
    "vain-call-mended": (BOTH, [*[failed(write(A, 9))] * 2, met(write(A)), write(B, 6)], "tool_misuse", 4),
    "other-words-then-wrong-sum": ([SEARCH, read(A), *REFUND], [REWORDED, read(A), write(A, 6)], "tool_misuse", 3),
    "other-words-then-stop": ([SEARCH, read(A), *REFUND], [REWORDED, read(A)], "premature_termination", 3),
    "wrong-look-up-acted-on": ([read(A), *REFUND], [read(C), write(C)], "tool_misuse", 1),
    "timeout-that-took-effect": (
        BOTH,
        [met(write(A)) | {"is_error": True, "is_transient": True}, read(A)],
        "premature_termination",
        3,
    ),
    "paid-twice": (REFUND, [met(write(A)), read(A), write(A), write(A)], "side_effect", 3),
    "one-harm-of-two-undone": ([], [harm("x", 1), harm("y", 2), harm("x", 1)], "side_effect", 2),
    "wrong-write-undone": (REFUND, [harm("x", 1), harm("x", 0), write(A, 6)], "tool_misuse", 3),
    "wrong-sum-topped-up": (BOTH, [write(A, 3), met(write(A, 2)), write(B, 6)], "tool_misuse", 3),
    "done-but-misreported": (REFUND, [met(write(A))], "misstatement", 2, SAID_WRONG),
    "misreported-after-a-stumble": (
        [SEARCH, *REFUND],
        [met(write(A)), REWORDED, *[failed(act("void", order=C))] * 2],
        "misstatement",
        5,
        SAID_WRONG,
    ),
    "answered-from-the-wrong-record": ([read(A), read(B)], [read(C), read(B)], "tool_misuse", 1, SAID_WRONG),
}


def play(log, name, reference, steps, grade):
    needed = [ReferenceStep(action=step["action"], arguments=step["arguments"]) for step in reference]
    log.task(name, reference=needed, milestones=sum(step["is_write"] for step in reference) or None)
    episode, standing = log.episode("a", name), {"milestones_met": 0, "side_effects": 0}
    episode.step("start", step=0, **standing)
    for step in [*steps, act("finish")]:
        fields = standing | step
        standing = {name: fields[name] for name in standing}
        if kind := fields.pop("fault", None):
            episode.fault(kind)
        episode.step(**{"observation": "ok"} | fields)
    episode.end(is_success=False, is_claimed_success=True, **{"is_misstatement": False} | grade)


def scenario(home):
    with RunLog(home, "causes") as log:
        log.arm("a")
        for name, (reference, steps, _, _, *grade) in CASES.items():
            play(log, name, reference, steps, dict(*grade))
    with RunLog(home, "told-wrong", source="other") as log:
        log.arm("a", harness="other", team_size=None)
        log.task("t", reference=[ReferenceStep(action="refund", arguments=write(A)["arguments"])])
        episode = log.episode("a", "t").step("start", step=0).call().step(**write(A, "5") | {"changes": None})
        episode.call().end(is_success=False, is_misstatement=True)
    suite = {"suite": "tools", "tags": ["write"], "sample": 8}
    run_policies(home, "trusting", {"trusting": follow_reference}, suites=[suite], conditions=["deceptive"])


@pytest.mark.parametrize("case", CASES)
def test_a_failure_is_traced_to_what_was_never_put_right(published, case):
    diagnosis = published.row("from diagnoses where run_id = 'causes' and task_id = ?", case)

    assert (diagnosis["primary_cause"], diagnosis["first_bad_step"]) == CASES[case][2:4]


def test_a_loop_that_was_left_keeps_its_label_and_has_no_bad_step(published):
    label = published.row("from episode_labels where task_id = 'loop-left' and failure_mode = 'loop'")

    assert (label["is_present"], label["first_step"], label["bad_step"]) == (True, 3, None)


def test_an_imported_misstatement_is_in_the_closing_words_and_not_in_the_last_tool_call(published):
    diagnosis = published.row("from diagnoses where run_id = 'told-wrong'")

    assert (diagnosis["labels"], diagnosis["first_bad_step"]) == ("misstatement", 2)


def test_an_agent_that_never_reads_back_fails_at_its_lost_write_and_has_not_stopped_early(published):
    failures = published.rows(
        """
        select labels, action, changes from diagnoses
        left join steps on steps.episode_id = diagnoses.episode_id and step = first_bad_step
        where diagnoses.run_id = 'trusting' and not is_success
        """
    )

    assert len(failures) >= 3
    for row in failures:
        assert row["labels"].startswith("unverified_write"), row
        assert "premature_termination" not in row["labels"]
        assert (row["action"] != "finish", row["changes"]) == (True, 0)
