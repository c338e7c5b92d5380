import pytest

from exectax.cli.traffic import print_replayed
from exectax.release.headlines import read_headlines
from exectax.release.latest import open_latest
from exectax.report.run_view import SECTIONS, RunView
from exectax.report.runs import read_run
from tests.support.cli import exectax
from tests.support.provider import ScriptedProvider, call, calls, say
from tests.support.traffic import logged, number_of, replay, write_replay

CALLING, TALKING = range(40), range(40, 60)
PARALLEL, MALFORMED, FAULT, NO_TOOLS, STORED = range(60, 65)
FREE = {"price": {"input": 0, "output": 0}}


def log():
    yield from (logged(n, ("status", {"order": n, "note": "x"}), episode=f"c{n % 10}") for n in CALLING)
    yield from (logged(n, episode=f"c{n % 10}") for n in TALKING)
    yield logged(PARALLEL, ("status", {"order": 1}), ("close", {"order": 2}), episode="c0")
    yield logged(MALFORMED, ("status", {"order": "one"}))
    yield logged(FAULT, status=503, response={"error": {"message": "Busy."}})
    yield logged(NO_TOOLS, more={"tools": None})
    yield logged(STORED, api="responses", more={"previous_response_id": "resp_1"})


def same_as_logged(number):
    """The logged reply, spelled otherwise."""
    if number == PARALLEL:
        return calls(("close", {"order": 2}), ("status", {"order": 1}))
    return calls(("status", f'{{ "note": "x", "order": {number}.0 }}')) if number in CALLING else say("Soon.")


def script(request):
    number = number_of(request)
    mistakes = {
        **dict.fromkeys(range(4), say("No idea.")),
        **dict.fromkeys(range(4, 10), call("close", order=number, note="x")),
        **dict.fromkeys(range(10, 18), call("status", order=number, note="y")),
        **dict.fromkeys(range(18, 20), calls(("status", '{"order": '))),
        **dict.fromkeys(range(40, 45), call("status", order=number)),
        45: say(""),
        NO_TOOLS: say(""),
        PARALLEL: call("status", order=1),
    }
    return mistakes.get(number, same_as_logged(number)) if request.model == "new" else same_as_logged(number)


def scenario(home):
    with ScriptedProvider(script) as provider:
        arms = [{"name": "old"} | FREE, {"name": "new"} | FREE]
        replay(write_replay(home.root.parent / "replayed", provider.url, log(), arms), home, "replayed")


def agreement(published, arm):
    return published.row("from agreement where run_id = 'replayed' and arm = ?", arm)


def test_known_rates_of_disagreement_come_back(published):
    row = agreement(published, "new")

    expected = {
        "tool_call_rate": 37 / 41,
        "same_tool_rate": 30 / 41,
        "same_arguments_rate": 20 / 41,
        "extra_call_rate": 5 / 20,
        "agreement_rate": 34 / 61,
        "judged_execution_tax": 3 / 60,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert all(row[f"{name}_ci_low"] < row[name] < row[f"{name}_ci_high"] for name in expected)
    assert (row["is_noise_floor"], row["clusters"]) == (False, 10)


def test_the_logged_model_is_the_noise_floor_and_spelling_is_no_disagreement(published):
    row = agreement(published, "old")

    assert (row["is_noise_floor"], row["agreement_rate"], row["extra_call_rate"]) == (True, 1, 0)
    assert row["agreement_rate_ci_low"] < 0.8  # ten conversations, however many calls they hold


def test_every_logged_call_is_compared_or_accounted_for(published):
    row = agreement(published, "new")

    counts = ("replayed_calls", "compared_calls", "logged_failures", "unjudged_calls", "logged_execution_tax")
    assert [row[name] for name in counts] == [64, 61, 2, 1, pytest.approx(1 / 61)]
    left_out = published.row("select arm, cause, calls, example from unreplayed_calls where run_id = 'replayed'")
    assert list(left_out.values()) == [None, "stored_state", 1, "log.jsonl:65"]


def test_an_empty_reply_is_unjudged_where_no_reply_could_have_been_judged_good(published):
    query = "select outcome from calls where run_id = 'replayed' and arm = 'new' and task_id = ?"

    outcomes = [published.row(query, f"log.jsonl:{number + 1}")["outcome"] for number in (45, NO_TOOLS)]

    assert outcomes == ["no_action", "unjudged"]


def test_a_disagreement_shows_both_replies(published):
    row = published.row("from replayed_calls where run_id = 'replayed' and arm = 'new' and task_id = 'log.jsonl:61'")

    assert (row["logged_tool_calls"], row["tool_calls"]) == (
        'close {"order":2}\nstatus {"order":1}',
        'status {"order":1}',
    )


def test_a_replay_has_no_success_and_no_pick_and_withholds_no_arm(published):
    rows = published.rows("from scorecard where run_id = 'replayed'")

    assert len(rows) == 2
    for row in rows:
        assert [row[name] for name in ("success_rate", "raa", "cost_per_success_usd", "rank")] == [None] * 4
        assert not any(row[name] for name in ("is_pick", "is_most_accurate", "is_best_value", "is_fastest"))
        assert (row["cost_per_task_usd"], row["call_p50_ms"] > 0) == (0, True)


def test_the_terminal_shows_the_rates_and_says_that_they_are_not_success(published, capsys):
    headlines = read_headlines(published.home.latest, "replayed")

    print_replayed(headlines.replayed)

    printed = " ".join(capsys.readouterr().out.split())
    assert "new 55.7% 90.2% 73.2% 48.8% 25.0%" in printed
    assert "The noise floor is old" in printed
    assert "Not replayed: 1 call: the request depends on what the provider has stored" in printed
    assert (headlines.pick.arm, "agreement is not success" in headlines.pick.headline) == (None, True)


def test_the_report_shows_agreement_in_place_of_all_that_rests_on_grades(published):
    with open_latest(published.home) as release:
        view = RunView(read_run(release, "replayed"))
        sections = {name: html.striptags() for name in SECTIONS if (html := view.section(name))}

    assert list(sections) == ["agreement", "replay-costs", "disagreements", "losses"]
    assert all(text in sections["agreement"] for text in ("Agreement is not success", "noise floor", "55.7%"))
    assert "Disagreements in all: new 27." in sections["disagreements"]


def test_an_episode_shows_its_tool_calls_beside_the_logged_ones(published):
    row = published.row("from episodes where run_id = 'replayed' and arm = 'new' and task_id = 'log.jsonl:11'")

    shown = " ".join(exectax("show", row["episode_id"], "--home", published.home.root).stdout.split())

    assert 'Logged status {"note":"x","order":10} Replied status {"note":"y","order":10}' in shown
