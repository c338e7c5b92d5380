"""One real `exectax run`, and what the terminal, the release and Dagster's instance then hold."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import dagster as dg
import pytest

import exectax as api
from exectax import records
from exectax.defs.failures import raise_first_failure
from exectax.defs.instance import open_instance
from exectax.defs.partitions import add_run
from exectax.errors import ExectaxError
from exectax.home import Home
from exectax.rawlog import read_run, write_whole
from exectax.specs.loading import load_benchmark
from tests.support.cli import exectax
from tests.support.project import arm, write_benchmark
from tests.support.provider import ScriptedProvider, Tokens, call, fail, say

pytestmark = pytest.mark.slow

KEY = "sk-weekly-0123456789abcdef"


def script(request):
    if request.model == "locked":
        return fail(401, body={"error": {"message": f"Incorrect key {KEY}"}})
    is_first_attempt = not any(message["role"] == "assistant" for message in request.messages[-2:])
    is_malformed = request.model == "sloppy" and b"order 0?" in request.body and is_first_attempt
    return (say("On its way.") if is_malformed else call("finish", answer="shipped")).but(usage=Tokens(1000, 250))


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with ScriptedProvider(script) as provider:
        arms = [
            arm("steady", provider, api_key_env="WEEKLY_KEY"),
            arm("sloppy", provider, price={"input": 1, "output": 2, "illustrative": True}),
            arm("unpriced", provider, price=None),
            arm("locked", provider, api_key_env="WEEKLY_KEY"),
        ]
        benchmark = write_benchmark(folder, arms, suites=["support", "re-turns"])
        (folder / ".env").write_text(f"WEEKLY_KEY={KEY}\n")
        home = Home(folder / "home")
        env = {"COLUMNS": "80"}
        result = exectax("run", benchmark, "--run", "first", "--home", home.root, env=env)
        assert home.latest.exists(), result.stderr
        yield SimpleNamespace(result=result, home=home, benchmark=benchmark, provider=provider, arms=arms)


def test_a_run_ends_by_printing_the_scorecard_and_the_release(ran):
    lines = ran.result.stdout.splitlines()
    rows = {line.split()[0]: line.split()[1:6] for line in lines if "(6/8)" in line}
    assert rows == {
        "steady": ["75.0%", "(6/8)", "0.0%", "75.0%", "$0.00200"],
        "unpriced": ["75.0%", "(6/8)", "0.0%", "75.0%", "unknown"],
        "sloppy": ["75.0%", "(6/8)", "25.0%", "56.2%", "$0.00250*"],
    }
    assert "* At illustrative prices" in ran.result.stdout
    assert lines[-1] == f"Release: {ran.home.latest.resolve()}"


def test_a_stopped_arm_is_withheld_with_its_reason_and_status_1(ran):
    assert ran.result.returncode == 1
    assert "Stopped: locked" in ran.result.stdout and "the provider refused the key" in ran.result.stdout
    assert "Withheld: locked:" in ran.result.stdout
    assert f"exectax run {ran.benchmark} --run first --home {ran.home.root}" in ran.result.stdout


def test_stderr_holds_only_progress(ran):
    assert all("/32 episodes, " in line for line in ran.result.stderr.splitlines()), ran.result.stderr
    assert "/32 episodes, " in ran.result.stderr


def test_the_key_from_dotenv_is_sent_and_kept_nowhere(ran):
    sent = {request.headers["Authorization"] for request in ran.provider.requests if request.model == "steady"}
    assert sent == {f"Bearer {KEY}"}
    assert KEY not in ran.result.stdout + ran.result.stderr
    assert not [path for path in ran.home.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_the_instance_shows_partitions_checks_and_headline_figures(ran):
    with open_instance(ran.home) as instance:
        (run,) = instance.get_runs()
        partitions = instance.get_materialized_partitions(dg.AssetKey(["episodes", "re_turns"]))
        metadata = instance.get_latest_materialization_event(dg.AssetKey("release")).asset_materialization.metadata
        logs = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        offered = instance.get_dynamic_partitions("weekly_runs")
    checks = [entry.dagster_event.asset_check_evaluation_data for entry in logs]
    assert run.is_failure and all(check.passed for check in checks)
    assert partitions == {"steady|first", "sloppy|first", "unpriced|first"}
    assert offered == ["first", "weekly-1"]
    assert (metadata["sloppy/execution_tax"].value, metadata["unpriced/cost_per_success_usd"].value) == (0.25, None)
    assert metadata["run"].value == "first"
    assert "| sloppy | 6/8 | 75.0% (" in metadata["scorecard"].value
    assert "Best value: " in metadata["pick"].value
    assert Path(metadata["report"].value).is_file()
    gated = {check.check_name for check in checks if check.asset_key == dg.AssetKey("release")}
    assert gated == {path.stem for path in ran.home.latest.glob("*.parquet")}
    assert any(check.asset_key == dg.AssetKey("calls") for check in checks)


def materialize(benchmark, home, selection, **options):
    assets = api.definitions(benchmark, home.root).assets
    return dg.materialize(assets, selection=selection, raise_on_error=False, **options)


def test_a_partition_refuses_a_changed_spec_before_any_call(ran, tmp_path, monkeypatch):
    monkeypatch.setenv("WEEKLY_KEY", KEY)
    changed = write_benchmark(tmp_path, ran.arms, trials=2)
    requests = len(ran.provider.received)
    with dg.DagsterInstance.ephemeral() as instance:
        tags = add_run(instance, load_benchmark(changed).spec, "first")
        result = materialize(changed, ran.home, ["episodes/support"], instance=instance, tags=tags)
    with pytest.raises(ExectaxError, match="never mixed") as refusal:
        raise_first_failure(result.all_events)
    assert refusal.value.exit_status == 2
    assert len(ran.provider.received) == requests


def test_the_release_alone_publishes_nothing_after_a_failed_build(ran, tmp_path):
    home = Home(shutil.copytree(ran.home.root, tmp_path / "home", symlinks=True))
    releases, latest = sorted(home.releases.iterdir()), home.latest.readlink()
    request = next(record for record in read_run(home.raw / "first") if isinstance(record, records.Request))
    write_whole(home.raw / "first", [request])  # the same call twice

    for selection in (
        dg.AssetSelection.groups("raw")
        | dg.AssetSelection.assets("calls").upstream() - dg.AssetSelection.groups("episodes"),
        ["release"],
    ):
        result = materialize(ran.benchmark, home, selection)
        with pytest.raises(ExectaxError, match=f"(?s)Nothing was published.*{request.episode_id}"):
            raise_first_failure(result.all_events)
    assert (sorted(home.releases.iterdir()), home.latest.readlink()) == (releases, latest)
