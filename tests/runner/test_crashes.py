"""Kills real processes, and holds what they logged against the provider's own books."""

import os
import random
import resource
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from exectax.home import Home
from tests.support.bench import LOOK, RIGHT, call_number, episode_id, lookups, run, write_benchmark
from tests.support.cli import EXECTAX, exectax
from tests.support.provider import ScriptedProvider, Tokens, call, calls, cut, dribble, drop, fail, hang, raw, say
from tests.support.shared_release import Published

TOO_LONG = {"error": {"code": "context_length_exceeded", "message": "too long"}}
# (weight, the outcome that it must get, reply)
REPLIES = [
    (560, "ok", LOOK),
    (30, "ok", calls(("status", {"order": "1"}), ("busy", {}))),
    (20, "ok", LOOK.but(usage=None)),
    (20, "ok", LOOK.but(usage=Tokens(900, 70, cached=800, reasoning=50))),
    (80, "ok", RIGHT),
    (30, "ok", call("finish", answer="half an emoji \ud83d")),
    (30, "invalid_json", calls(("status", '{"order": "1",}'))),
    (30, "schema_violation", call("status", order=1)),
    (20, "unknown_action", call("teleport")),
    (20, "no_action", say("Let me see.")),
    (20, "truncated", calls(("status", '{"order": "')).but(finish_reason="length")),
    (5, "refused", say("No.").but(finish_reason="content_filter")),
    (5, "context_exceeded", fail(400, body=TOO_LONG)),
    (3, "rejected_request", fail(400)),
    (30, "rate_limited", fail(429, {"Retry-After": "0"})),
    (20, "server_error", fail(503)),
    (10, "server_error", raw("<html>Bad gateway</html>", 502)),
    (15, "connection_error", drop()),
    (10, "connection_error", cut(LOOK, 3)),
    (2, "timeout", hang(30)),
    (2, "timeout", dribble(LOOK, 30)),
]


def drawn(call_id):
    return random.Random(call_id).choices(REPLIES, [weight for weight, _, _ in REPLIES])[0][1:]


def run_in_a_process(path, **options):
    """The episodes alone: starting Dagster too would double the time."""
    code = "import sys; from tests.support.bench import LOOK, RIGHT, run; run(sys.argv[1], name='run')"
    return subprocess.Popen([sys.executable, "-c", code, path], cwd=Path(__file__).parents[2], **options)


@pytest.mark.slow
def test_the_log_matches_the_providers_record_after_every_fault_and_three_kills(tmp_path):
    kills, is_time_to_kill = sorted(random.Random(7).sample(range(200, 4500), 3)), threading.Event()

    def script(request):
        if request.number in kills:
            is_time_to_kill.set()
        return drawn(request.call_id)[1]

    home, arm = Home(tmp_path / "home"), {"concurrency": 8, "timeout_s": 8, "price": {"input": 1, "output": 3}}
    with ScriptedProvider(script) as provider:
        path = write_benchmark(tmp_path, provider, [arm, arm | {"name": "b", "stream": True}], lookups(50), trials=9)
        command = ["run", path, "--run", "soak", "--home", home.root]
        for _ in kills:
            with subprocess.Popen([EXECTAX, *command], start_new_session=True, stdout=subprocess.DEVNULL) as process:
                was_reached = is_time_to_kill.wait(400)
                os.killpg(process.pid, signal.SIGKILL)
            assert was_reached
            is_time_to_kill.clear()
        last = exectax(*command)
    assert last.returncode == 0, last.stdout + last.stderr

    release = Published(home, {})
    rows = {row["call_id"]: row for row in release.rows("from calls")}
    served = {entry.call_id: entry for entry in provider.received}
    interrupted = {call_id for call_id, row in rows.items() if row["outcome"] == "interrupted"}
    assert len(served) == len(provider.received) >= 5000
    assert served.keys() <= rows.keys()
    assert rows.keys() - served.keys() <= interrupted, "only a kill can come between logging a request and sending it"
    assert 3 <= len(interrupted) <= 3 * 16
    for call_id in served.keys() - interrupted:
        row, entry = rows[call_id], served[call_id]
        tokens = (entry.input_tokens, entry.output_tokens) if entry.is_delivered else (None, None)
        assert (row["outcome"], row["input_tokens"], row["output_tokens"]) == (drawn(call_id)[0], *tokens), call_id
    answered = [call_id for call_id in served.keys() - interrupted if served[call_id].status == 200]
    assert all(rows[call_id]["is_streamed"] == served[call_id].is_streamed for call_id in answered)
    assert all(
        rows[each]["first_token_ms"] for each in answered if served[each].is_streamed and served[each].is_delivered
    )
    assert 0.45 < sum(served[call_id].is_streamed for call_id in answered) / len(answered) < 0.55
    assert {row["outcome"] for row in rows.values()} == {"interrupted", *(outcome for _, outcome, _ in REPLIES)}
    spend = sum(((row["input_tokens"] or 0) + 3 * (row["output_tokens"] or 0)) / 1e6 for row in rows.values())
    assert release.row("select sum(cost_usd) as usd from cost")["usd"] == pytest.approx(spend)
    assert release.row("select count(*) as n from episodes where is_scored")["n"] == 900
    print(f"{len(served)} requests, {len(rows)} rows, {len(interrupted)} interrupted")


@pytest.mark.slow
def test_a_full_disk_stops_the_calls_and_the_run_resumes(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    with ScriptedProvider(lambda request: LOOK if call_number(request) < 3 else RIGHT) as provider:
        path = write_benchmark(tmp_path, provider, tasks=lookups(30))
        process = run_in_a_process(path, preexec_fn=small_disk, stderr=subprocess.PIPE, text=True)
        assert "StorageError: Can't write to" in process.communicate()[1]
        assert 0 < len(provider.received) < 90
        ran = run(path, name="run")

    logged = {f"{line.episode_id}-{line.episode_attempt}-{line.call}" for line in ran.lines("request")}
    assert {entry.call_id for entry in provider.received} <= logged
    assert sorted(ran.values("result", "episode_id")) == sorted(ran.values("episode", "episode_id"))


@pytest.mark.slow
def test_two_processes_share_the_episodes_the_concurrency_and_the_budget(tmp_path):
    running, peak, other_has_called = set(), [], threading.Event()

    def script(request):
        running.add(episode_id(request))
        peak.append(len(running))
        other_has_called.set()
        threading.Event().wait(0.15)
        running.remove(episode_id(request))
        return RIGHT.but(usage=(1_000_000, 0))

    with ScriptedProvider(script) as provider:
        arm = {"concurrency": 2, "price": {"input": 1, "output": 1}}
        path = write_benchmark(tmp_path, provider, [arm], lookups(60), budget_usd=40)
        with run_in_a_process(path) as other:
            assert other_has_called.wait(200)
            ran = run(path, name="run")

    assert (other.returncode, list(ran.stopped)) == (0, ["a"])
    assert 40 <= len(provider.received) <= 41
    assert max(peak) == 2
    assert set(Counter(map(episode_id, provider.requests)).values()) == {1}
