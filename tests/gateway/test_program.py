import asyncio
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from exectax.errors import InputError
from exectax.gateway.program import running
from exectax.home import Home
from exectax.runner.preflight import preflight
from exectax.specs.loading import load_benchmark
from tests.support.bench import run, write_benchmark
from tests.support.own_agent import notes, write_agent
from tests.support.processes import wait_for
from tests.support.provider import fail

wait_until = partial(wait_for, seconds=60, every_s=0.05)

# The second child leaves the process group, as a browser does.
FAMILY = """
import subprocess
children = [subprocess.Popen(["sleep", "600"], start_new_session=apart) for apart in (False, sys.platform == "linux")]
note([os.getcwd(), os.getpid(), *(child.pid for child in children)])
"""


def left_behind(folder):
    ((scratch, *pids),) = notes(folder)
    return [pid for pid in pids if is_alive(pid)] + [path for path in [scratch] if Path(path).exists()]


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(
    ("code", "end_reason", "detail"),
    [
        ("print('x\\n' * 500_000 + 'open')", "finished", None),
        (
            "print('open'); sys.exit('x' * 500_000 + ' the cause')",
            "agent_crashed",
            "it exited with status 1\nstderr: x",
        ),
        ("os.kill(os.getpid(), 9)", "agent_crashed", "it died of signal 9"),
        ("", "agent_crashed", "it printed no answer"),
    ],
)
def test_a_program_is_scored_however_it_ends_and_leaves_no_process_or_folder(
    tmp_path, provider, code, end_reason, detail
):
    result = run(write_agent(tmp_path, provider, FAMILY + code)).result

    assert (result.status, result.end_reason, result.is_success) == ("scored", end_reason, detail is None)
    assert (result.detail or "").startswith(detail or "")
    assert "the cause" not in code or (result.detail.endswith("the cause") and len(result.detail) < 2_100)
    assert left_behind(tmp_path) == []


@pytest.mark.slow
def test_a_program_that_hangs_fails_at_the_time_limit(tmp_path, provider):
    code = FAMILY + "print('stuck', file=sys.stderr); time.sleep(600)"
    result = run(write_agent(tmp_path, provider, code, suite={"time_limit_s": 4})).result

    assert (result.status, result.end_reason) == ("scored", "time_limit")
    assert result.detail == "not finished in 4 s\nstderr: stuck"
    assert left_behind(tmp_path) == []


async def test_a_cancelled_program_leaves_no_process_or_folder(tmp_path, provider):
    write_agent(tmp_path, provider, FAMILY + "time.sleep(600)")

    async def work():
        async with running([sys.executable, str(tmp_path / "mine.py")], dict(os.environ)) as program:
            await program.exited.wait()

    task = asyncio.create_task(work())
    await asyncio.to_thread(wait_until, lambda: notes(tmp_path))
    task.cancel()
    await asyncio.wait([task])

    assert left_behind(tmp_path) == []


def test_a_program_ends_when_exectax_is_killed(tmp_path, provider):
    write_agent(tmp_path, provider, FAMILY + "time.sleep(600)")
    host = """
import asyncio, os, sys
from exectax.gateway.program import running
async def main():
    async with running([sys.executable, sys.argv[1]], dict(os.environ)) as program:
        await program.exited.wait()
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", host, tmp_path / "mine.py"]) as process:
        try:
            wait_until(lambda: notes(tmp_path))
            assert len(left_behind(tmp_path)) == 4
        finally:
            process.kill()

    wait_until(lambda: not left_behind(tmp_path))


def test_the_program_gets_its_task_and_no_key(tmp_path, provider, monkeypatch):
    key = "real-key-0123456789"
    withheld = {
        "MY_KEY": key,
        "COPY": f"Bearer {key}",
        "GROQ_API_KEY": "g",
        "BI": "postgresql://bi",
        "DAGSTER_HOME": "/",
    }
    for name, value in (withheld | {"SEARCH_API_KEY": "the-agents-own", "OPENAI_API_KEY": "another-real-key"}).items():
        monkeypatch.setenv(name, value)
    code = """
        note(dict(ENV))
        chat(messages=[{"role": "user", "content": ENV["OPENAI_API_KEY"]}])
        tool("status", order=ENV["EXECTAX_MCP_URL"])
        sys.exit(ENV["OPENAI_API_KEY"])
    """
    options = {"suite": {"instructions": "Be kind."}, "publish_to": "BI", "trials": 2}
    ran = run(write_agent(tmp_path, provider, code, {"api_key_env": "MY_KEY"}, **options))

    first, second = notes(tmp_path)
    assert not first.keys() & {*withheld, "LITELLM_MODE", "EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"}
    assert "real-key" not in str(first)
    told = [first[name] for name in ("EXECTAX_GOAL", "EXECTAX_INSTRUCTIONS", "EXECTAX_MODEL", "SEARCH_API_KEY")]
    assert told == ["Look up order 1 (t0).", "Be kind.", "a", "the-agents-own"]
    assert first["OPENAI_API_KEY"] != second["OPENAI_API_KEY"]
    assert provider.requests[0].headers["Authorization"] == f"Bearer {key}"
    logs = "".join(path.read_text() for path in ran.home.raw.rglob("*.jsonl"))
    assert first["OPENAI_API_KEY"] not in logs
    assert "stderr: [hidden]" in logs


def test_a_variable_that_the_caller_calls_secret_is_neither_inherited_nor_logged(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("BI", url := "postgresql://me:pass-1234@127.0.0.1/bi")
    provider.script = lambda request: fail(401, body={"error": {"message": f"not a key: {url}"}})
    ran = run(write_agent(tmp_path, provider, "note(dict(ENV)); chat()"), secret_variables=["BI"])

    (inherited,) = notes(tmp_path)
    assert "BI" not in inherited
    assert ran.stopped["a"].endswith("not a key: [hidden]")
    assert not [path for path in ran.home.raw.rglob("*.jsonl") if b"pass-1234" in path.read_bytes()]


def test_preflight_names_a_missing_program(tmp_path, provider):
    path = write_benchmark(tmp_path, provider, [{"command": ["python agent.py"]}])

    with pytest.raises(InputError, match=r"arm a: the program 'python agent\.py' is not on the PATH"):
        preflight(load_benchmark(path), Home(tmp_path / "home"))


def test_a_program_that_cannot_start_is_not_scored(tmp_path, provider):
    (tmp_path / "agent").write_text("no interpreter is named")
    (tmp_path / "agent").chmod(0o755)

    ran = run(write_benchmark(tmp_path, provider, [{"command": ["./agent"]}]))

    assert ran.values("result", "status") == ["void"] * 3
    assert "Exec format error" in ran.lines("result")[0].detail
