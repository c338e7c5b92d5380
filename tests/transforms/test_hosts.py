"""One model's hosts and providers side by side, in the mart and in the report."""

from exectax.release.latest import open_latest
from exectax.report.hosts import hosts
from exectax.report.runs import read_runs
from tests.support.logs import RunLog
from tests.transforms.expecting import expect


def scenario(home):
    with RunLog(home, "hosts") as log:
        log.arm("direct", model="fireworks_ai/kimi-k2p5", provider="fireworks_ai", input_price=1, output_price=10)
        log.episode("direct", "task").call("rate_limited").call().call().call().call(purpose="judge").end()

        log.arm("mine", model="openai/prod", base_model="Kimi-K2.5", provider="openai", api_host="llm.test:8000")
        log.episode("mine", "task").call().end()

        for arm in ("routed", "all-named"):
            log.arm(arm, model="openrouter/moonshotai/kimi-k2.5", provider="openrouter", guards=["verify"])
            episode = log.episode(arm, "task")
            good = {"served_by": "Good", "stated_cost_usd": 0.01, "is_streamed": True}
            episode.call(first_token_ms=20, **good).call(first_token_ms=40, **good)
            bad = {"served_by": "Bad", "stated_cost_usd": 0.03, "latency_ms": 500}
            episode.call("invalid_json", **bad).call(**bad).call("server_error", served_by="Bad")
            if arm == "routed":
                episode.call("timeout")
            episode.end()

        log.arm("other-model", provider="groq")
        log.episode("other-model", "task").call().end()
    with RunLog(home, "hosts-import", source="tau-bench") as log:
        log.arm("foreign", provider="openai")
        log.episode("foreign", "task").call().end()


def by_host(published, arm):
    return {row["host"]: row for row in published.rows("from hosts where run_id = 'hosts' and arm = ?", arm)}


def test_an_arm_without_a_router_has_its_provider_or_its_address_as_its_host(published):
    direct, mine = by_host(published, "direct"), by_host(published, "mine")
    expect(direct["fireworks_ai"], base_model="kimi-k2.5", calls=4, provider_fault_rate=0.25, cost_per_call_usd=0.002)
    expect(mine["llm.test:8000"], base_model="kimi-k2.5", provider_fault_rate=0, cost_per_call_usd=None)


def test_a_routers_hosts_each_have_their_own_tax_faults_speed_and_cost(published):
    rows = by_host(published, "all-named")
    expect(rows["Good"], call_share=0.4, execution_tax=0, provider_fault_rate=0, cost_per_call_usd=0.01)
    expect(rows["Good"], call_p50_ms=100, first_token_p50_ms=30, output_tokens_per_second=1000)
    expect(rows["Bad"], call_share=0.6, execution_tax=1, provider_fault_rate=1 / 3, cost_per_call_usd=0.03)
    expect(rows["Bad"], call_p50_ms=500, first_token_p50_ms=None, output_tokens_per_second=200)


def test_a_fault_that_names_no_host_has_a_row_and_leaves_each_hosts_rate_unknown(published):
    rows = by_host(published, "routed")
    assert {host: row["provider_fault_calls"] for host, row in rows.items()} == {"Good": 0, "Bad": 1, None: 1}
    assert {(row["hostless_fault_calls"], row["provider_fault_rate"]) for row in rows.values()} == {(1, None)}


def test_an_import_that_logs_no_fault_has_no_fault_rate(published):
    for mart in ("hosts", "scorecard"):
        expect(published.row(f"from {mart} where run_id = 'hosts-import'"), provider_fault_rate=None)


def test_the_report_compares_only_models_with_several_hosts_and_says_what_blurs_the_comparison(published):
    with open_latest(published.home) as release:
        runs = {run.run_id: run for run in read_runs(release)}
        section, alone = hosts(runs["hosts"]), hosts(runs["hosts-import"])

    (table,) = section.tables
    assert (table.caption, alone) == ("kimi-k2.5, on suite", None)
    shown = {(arm, cells[0].text): [cell.text for cell in cells[1:]] for arm, cells in table.rows}
    assert shown["all-named", "Bad"] == ["100.0%", "33.3%", "0.50 s", "unknown", "$0.0300"]
    assert ("routed", "not named") in shown
    assert [note.partition(".")[0] for note in section.notes[:1]] == ["Some faults of routed name no host"]
    assert section.notes[1:] == ["The arms of kimi-k2.5 also differ in their harness."]
