"""The bill of tests/support/shop_log.py, worked out from the list prices.

gpt-4o costs $2.50 a million input tokens, $1.25 if cached, and $10 for output, of which each call has 100.

    conversation  calls' costs                   lost
    cached        .011, .00854                   nothing
    stamped       .011, .0135, .016              the second is malformed; the third misses 5,000 tokens: .00625
    stuck         .011, .00654, .012             the third does again what has twice been refused
    again         .011, .00854, .00726           the third is the second, sent again
    routed        .5 and .027, both stated       the first is malformed; the second misses 4,000 at twice list: .01
    own           two with no price              the first is malformed
    bare          .00021 (gpt-4o-mini)           unjudged
"""

import json
import random
from datetime import timedelta

import pytest
from pytest import approx

from exectax.cli.audit import print_bill
from exectax.release.latest import open_latest
from exectax.report.run_view import SECTIONS, RunView
from exectax.report.runs import read_run
from tests.support.cli import exectax
from tests.support.importing import import_logs
from tests.support.logs import STARTED_AT, RunLog, reprice
from tests.support.shop_log import Conversation, shop_log

WAYS = {
    "whole": ({}, {}),
    "no-ids": ({"has_episodes": False}, {}),
    "no-text": ({}, {"keeps_text": False}),
    "one-arm": ({}, {"arm": "shop"}),
}


def scenario(home):
    runs = {}
    for way, (writing, importing) in WAYS.items():
        log = shop_log(home.root.parent / f"shop-{way}.jsonl", f"{way}-", **writing)
        runs[way] = import_logs(home, log, **importing)[0].run_id
    lines = []
    for at_s, model in enumerate(["gpt-4o-mini", "bill-own-model", "bill-alias"]):
        Conversation(lines, f"priced-{model}", model, at_s).call("look_up", '{"order": 1}', 1000)
    lines[-1]["response"]["model"] = "gpt-4o-2024-05-13"
    (log := home.root.parent / "priced.jsonl").write_text("\n".join(map(json.dumps, lines)))
    runs["priced"] = import_logs(home, log, arm="bill-priced")[0].run_id
    reprice(home, "models", "bill-own-model", input=1, output=2)
    timed_run(home)
    return runs


def timed_run(home):
    """One host takes 0.1 ms for each uncached token. On the other, long prompts only go with long replies."""
    chance = random.Random(1)
    with RunLog(home, "bill-timed") as log:
        for arm, ms_per_token in (("slowed", 0.1), ("unaffected", 0)):
            log.arm(arm, input_price=2, output_price=0, cached_input_price=1)
            episode = log.episode(arm, "task")
            for call in range(100):
                cached = 0 if call % 2 else 4000
                output = chance.randrange(100) + (0 if cached else 50)
                latency_ms = 300 + (5000 - cached) * ms_per_token + 20 * output + chance.gauss(0, 20)
                usage = {"input_tokens": 5000, "cached_input_tokens": cached, "output_tokens": output}
                at = STARTED_AT + timedelta(seconds=call)
                episode.call(prefix_tokens=4000, latency_ms=latency_ms, logged_at=at, **usage)
            episode.end()
        log.arm("unseen", input_price=2, output_price=0)
        log.episode("unseen", "task").call().end()


@pytest.fixture
def runs(published):
    return published.notes[__name__]


@pytest.mark.parametrize("way", WAYS)
def test_the_bill_is_the_one_worked_out_however_the_log_is_imported(published, runs, way):
    expected = {
        "calls": 16,
        "productive_calls": 12,
        "wasted_calls": 3,
        "unjudged_calls": 1,
        "costed_calls": 14,
        "cost_usd": 0.64359,
        "malformed_usd": 0.5135,
        "repeated_usd": 0.01926,
        "cache_miss_usd": 0.01625,
        "malformed_s": 6,
        "repeated_s": 4,
        "lost_usd": 0.54901,
        "annual_lost_usd": 0.54901 * 365,
    }
    sums = ", ".join(f"sum({name}) as {name}" for name in expected)
    losses = "select tool, cause, field, field_problem, prefix_break_at, lost_usd from losses where run_id = ?"

    assert published.row(f"select {sums} from bill where run_id = ?", runs[way]) == approx(expected)
    assert [tuple(row.values()) for row in published.rows(f"{losses} order by lost_usd desc", runs[way])] == [
        ("look_up", "invalid_json", None, None, None, approx(0.5)),
        ("refund", "schema_violation", "order", "wrong_type", None, approx(0.0135)),
        ("look_up", "same_action", None, None, None, approx(0.012)),
        ("look_up", "not_read", None, None, None, approx(0.01)),
        ("refund", "same_request", None, None, None, approx(0.00726)),
        ("refund", "timestamp", None, None, "system prompt, line 2", approx(0.00625)),
        ("look_up", "schema_violation", "order", "missing", None, None),
    ]


@pytest.mark.parametrize("way", WAYS)
def test_caching_sets_what_was_read_against_what_could_have_been(published, runs, way):
    columns = "cached_share, cacheable_share, missed_usd, broken_prefixes, prefix_break, prefix_break_at"
    query = f"select {columns} from caching where run_id = ? and model = ?"

    assert tuple(published.row(query, runs[way], "gpt-4o").values()) == approx(
        (16_896 / 59_600, 34_096 / 59_600, 0.0265, 2, "timestamp", "system prompt, line 2")
    )
    assert tuple(published.row(query, runs[way], f"{way}-house-7b").values()) == approx(
        (None, 4000 / 9000, None, 0, None, None)
    )


def test_each_call_of_one_arm_is_priced_by_its_own_model(published, runs):
    rows = published.rows("select model, cost_source, cost_usd from bill where run_id = ? order by 1", runs["priced"])

    assert [tuple(row.values()) for row in rows] == [
        ("bill-own-model", "prices.yaml", approx(0.0012)),
        ("gpt-4o-2024-05-13", "litellm", approx(0.0065)),
        ("gpt-4o-mini", "litellm", approx(0.00021)),
    ]


def test_a_miss_costs_time_only_where_latency_grows_with_uncached_input(published):
    query = "select cache_miss_usd, cache_miss_s, repeated_usd, annual_lost_usd from bill where run_id = 'bill-timed'"

    assert [tuple(row.values()) for row in published.rows(f"{query} order by arm")] == [
        (approx(0.2), approx(50 * 0.4, rel=0.05), 0, None),
        (approx(0.2), None, 0, None),
        (None, None, None, None),
    ]


def printed(published, capsys, *run_ids, episodes=7):
    print_bill(published.home, run_ids, episodes, "")
    lines = capsys.readouterr().out.splitlines()
    assert max(len(line) for line in lines if "overlap" not in line) <= 80
    return " ".join(" ".join(lines).split())


def test_the_printed_bill_has_only_its_own_logs_and_says_what_it_rests_on(published, runs, capsys):
    bill = printed(published, capsys, runs["whole"])

    for said in (
        "At least $0.549 of the $0.644 known to be spent was lost (85.3%, with an estimate for the cache).",
        "a year would lose $200.39: an extrapolation from 24 hours",
        "malformed replies 3 $0.513+ 6.0 $187.43+",
        "cache misses (estimate) 2 $0.0163 unknown $5.93",
        "tax is 25.0%: 3 malformed for 12 usable replies. Only 93.8% of replies",
        "would save 1, worth $0.500 and 2.0 s",
        "refund: order has the wrong type 1 $0.0135 2.0 exectax show",
        "a timestamp in the system prompt, line 2 1 $0.00625",
        "whole-house-7b 2 100.0% 100.0% unknown unknown 2.0",
        "the costs that the log states for 2 calls and litellm's table of list prices for 12 calls",
        "No price is known for 2 calls to whole-house-7b",
    ):
        assert said in bill
    assert "overlap" not in bill


def test_logs_of_the_same_day_add_up_to_a_year_of_both(published, runs, capsys):
    bill = printed(published, capsys, runs["whole"], runs["one-arm"], episodes=10)

    assert "a year would lose $400.78: an extrapolation from 24 hours" in bill
    assert "the bill covers its 14 episodes, not only their 10" in bill


def test_an_example_opens_the_call_that_broke(published, runs):
    example = published.row("from losses where run_id = ? and field_problem = 'wrong_type'", runs["whole"])
    where = (example["example_episode_id"], "--call", str(example["example_call"]), "--home", published.home.root)
    response = json.loads(exectax("show", *where).stdout)["response"]

    assert response["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] == '{"order": "1"}'


def test_an_audit_s_page_opens_with_its_bill_and_a_benchmark_s_does_not(published, runs):
    with open_latest(published.home) as release:
        audit, benchmark = (RunView(read_run(release, run_id)) for run_id in (runs["whole"], "bill-timed"))

        assert "<h1>At least $0.549 of the $0.644" in audit.verdict()
        titles = [topic.title for name, topic in SECTIONS.items() if audit.section(name)]
        assert titles[:2] == ["The bill", "Caching"]
        assert "refund: order has the wrong type" in audit.section("bill")
        assert not benchmark.section("bill")
        assert "40.0% of input was read from cache" in benchmark.section("caching")
        assert "prefix unchanged, but not read from cache" in benchmark.section("losses")


@pytest.mark.slow
def test_one_command_imports_publishes_and_prints_the_bill(tmp_path):
    audit = exectax("audit", shop_log(tmp_path / "shop.jsonl"), "--no-text", "--home", "my home", cwd=tmp_path)

    assert audit.returncode == 0, audit.stderr
    assert "At least $0.549 of the $0.644" in audit.stdout
    assert "--call 2 --home 'my home'\n" in audit.stdout
