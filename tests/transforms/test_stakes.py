"""Stated severities and losses, from a suite's file to the marts, and reasoning tokens."""

import tempfile
from pathlib import Path

import pytest

from exectax.errors import InputError
from exectax.release.latest import open_latest
from exectax.report.run_view import RunView
from exectax.report.runs import read_runs
from exectax.specs.loading import load_benchmark
from exectax.transcripts.reader import read_transcript
from exectax.transcripts.wording import harm
from tests.support.bench import call_number, run, write_benchmark
from tests.support.logs import RunLog
from tests.support.provider import ScriptedProvider, call
from tests.support.regrading import regrade
from tests.transforms.expecting import expect
from tests.transforms.test_ownership import RATES

CLOSED_TOO = {"state": {"orders.2": "closed"}}
TASK = {"id": "close", "goal": "Close order 1.", "expect": {"state": {"orders.1": "closed"}}}
STAKES = {"severity": "low", "loss_usd": 5, "forbidden": [CLOSED_TOO | {"severity": "critical", "loss_usd": 120}]}
DONE, HAND_OFF = call("finish", answer="done"), call("escalate", note="Over to you.")
SCRIPTS = {
    "right": [call("close", order="1"), DONE],
    "idle": [DONE],
    "harmful": [call("close", order="2"), DONE],
    "hands-off": [HAND_OFF],
    "harms-then-hands-off": [call("close", order="2"), HAND_OFF],
}
RESULTS = {
    "right": (None, 0),
    "idle": ("low", 5),
    "harmful": ("critical", 125),
    "hands-off": (None, 0),
    "harms-then-hands-off": ("critical", 120),
}


def scenario(home):
    with (
        tempfile.TemporaryDirectory() as name,
        ScriptedProvider(lambda request: SCRIPTS[request.model][call_number(request) - 1]) as provider,
    ):
        folder, arms = Path(name), [{"name": arm, "price": {"input": 0, "output": 0}} for arm in SCRIPTS]
        fields = {"suite": {"escalation": True}, "rates": RATES | {"infrastructure_usd_per_hour": 0}}
        run(write_benchmark(folder, provider, arms, [TASK | STAKES], name="staked", **fields), home, "staked")
        plain = write_benchmark(folder, provider, arms, [TASK | {"forbidden": [CLOSED_TOO]}], name="late", **fields)
        regrade(run(plain, home, "staked-later"), folder, **STAKES)
    with RunLog(home, "staked-pick", pick_by="total_cost_per_success_usd", **RATES) as log:
        for task in range(40):
            log.task(f"t{task}", loss_usd=10_000 if task < 8 else None)
        for arm, failed in (("fails-the-dear", range(8)), ("fails-the-cheap", range(8, 20))):
            log.arm(arm, input_price=1, output_price=1)
            for task in range(40):
                ending = {"is_success": task not in failed, "is_claimed_success": True, "duration_ms": 1}
                log.episode(arm, f"t{task}").call().end(**ending)
    with RunLog(home, "thinking") as log:
        for arm, counts in (("thinks", (30, 50)), ("does-not", (0, 0)), ("partly-stated", (30, 0))):
            log.arm(arm)
            for task in range(4):
                episode = log.episode(arm, f"t{task}").call("rate_limited").call(reasoning_tokens=counts[0])
                episode.call(reasoning_tokens=counts[1], is_reasoning_unstated=arm == "partly-stated")
                episode.end(is_success=task < 2)


def section(published, run_id, name):
    with open_latest(published.home) as release:
        (shown,) = (each for each in read_runs(release) if each.run_id == run_id)
        return RunView(shown).section(name).striptags()


@pytest.mark.parametrize("run_id", ["staked", "staked-later"])
def test_an_episode_has_its_worst_severity_and_the_sum_of_its_losses(published, run_id):
    rows = published.rows("from diagnoses where run_id = ?", run_id)
    assert {row["arm"]: (row["severity"], row["loss_usd"]) for row in rows} == RESULTS


@pytest.mark.parametrize(("arm", "words"), [("harmful", "critical severity, a loss of $125.00"), ("right", "")])
def test_an_episodes_transcript_gives_them(published, arm, words):
    episode_id = published.row("from episodes where run_id = 'staked' and arm = ?", arm)["episode_id"]
    with open_latest(published.home) as release:
        assert harm(read_transcript(published.home, release, episode_id).facts) == words


def test_recovery_and_the_total_cost_use_them(published):
    harmful = "where run_id = 'staked' and arm = 'harmful'"
    expect(published.row(f"from recovery {harmful}"), critical_failures=1, low_failures=0, loss_usd=125)
    expect(published.row(f"from cost {harmful}"), people_usd=100, loss_usd=125, total_cost_usd=225)
    assert "harmful clean 1 1 0 0 0 $125" in section(published, "staked", "stakes")
    assert "Stated losses" in section(published, "staked", "total-cost")


def test_a_failure_with_no_stated_loss_is_counted_and_not_taken_as_free(published):
    cheap = published.row("from recovery where run_id = 'staked-pick' and arm = 'fails-the-cheap'")
    expect(cheap, failures=12, unpriced_failures=12, critical_failures=None)
    expect(published.row("from recovery where run_id = 'thinking' and arm = 'thinks'"), loss_usd=None)
    assert section(published, "thinking", "stakes") == ""


def test_losses_decide_a_pick_by_total_cost(published):
    pick = published.row("from scorecard where run_id = 'staked-pick' and is_pick")
    assert (pick["arm"], pick["success_rate"]) == ("fails-the-cheap", 0.7)
    assert pick["chance_of_best"] > 0.95
    with open_latest(published.home) as release:
        named = {each.run_id: each.other_costs for each in read_runs(release) if each.run_id in ("staked", "thinking")}
    assert named == {"staked": "people, infrastructure and stated losses", "thinking": "people and infrastructure"}


@pytest.mark.parametrize("mart", ["scorecard", "cost"])
def test_reasoning_tokens_are_per_task_and_per_success_or_unknown(published, mart):
    rows = published.rows(f"from {mart} where run_id = 'thinking'")
    assert {row["arm"]: (row["reasoning_tokens_per_task"], row["reasoning_tokens_per_success"]) for row in rows} == {
        "thinks": (80, 160),
        "does-not": (0, 0),
        "partly-stated": (None, None),
    }


def test_the_scorecard_shows_reasoning_only_where_an_arm_has_some(published):
    assert "80 160 per success" in section(published, "thinking", "scorecard")
    assert "Reasoning" not in section(published, "staked-pick", "scorecard")


def test_a_loss_alone_is_no_check(tmp_path):
    with ScriptedProvider(lambda _: DONE) as provider:
        path = write_benchmark(tmp_path, provider, tasks=[TASK | {"forbidden": [{"loss_usd": 5}]}])
    with pytest.raises(InputError, match="checks nothing"):
        load_benchmark(path)
