import subprocess
import sys
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

import exectax
from exectax.defs.schedule import freshness_policy
from tests.support.project import write_benchmark

ARMS = [{"name": name, "model": "openai/m"} for name in ("kimi-2.5", "glm", "flash")]


@pytest.fixture(scope="module")
def definitions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    fields = {"schedule": "0 6 * * 1", "timezone": "Europe/Paris", "workers": 2}
    benchmark = write_benchmark(folder, ARMS, suites=["a-b", "a_b", "données"], **fields)
    return exectax.definitions(benchmark, folder / "home")


def test_the_graph_loads_and_leads_from_every_suite_to_the_release(definitions):
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    upstream = {key.to_user_string() for key in dg.AssetSelection.assets("release").upstream().resolve(graph)}
    assert {"episodes/donn_es", "raw/reply", "calls", "scorecard"} <= upstream
    assert sum(name.startswith("episodes/a_b") for name in upstream) == 2
    assert {node.group_name for node in graph.asset_nodes if not node.parent_keys} == {"episodes"}
    assert all(node.is_materializable for node in graph.asset_nodes)
    assert {node.group_name for node in graph.asset_nodes if node.is_partitioned} == {"episodes"}


@pytest.mark.parametrize("executor", [None, dg.in_process_executor])
def test_it_merges_into_another_teams_definitions_and_each_keeps_its_executor(definitions, executor):
    @dg.asset(deps=["release"])
    def dashboard(): ...

    theirs = dg.Definitions([dashboard], jobs=[dg.define_asset_job("theirs", [dashboard])], executor=executor)
    merged = dg.Definitions.merge(theirs, definitions)
    assert merged.resolve_job_def("theirs").executor_def is (executor or dg.multi_or_in_process_executor)
    assert merged.resolve_job_def("benchmark").executor_def.name == "multiprocess"
    assert merged.resolve_asset_graph().get(dashboard.key).parent_keys == {dg.AssetKey("release")}


def test_two_benchmarks_load_together_when_one_has_a_prefix(definitions, tmp_path):
    second = exectax.definitions(write_benchmark(tmp_path, ARMS, schedule="@daily"), tmp_path / "home", prefix="shop")
    merged = dg.Definitions.merge(definitions, second)

    dg.Definitions.validate_loadable(merged)
    graph = merged.resolve_asset_graph()
    upstream = dg.AssetSelection.assets(["shop", "release"]).upstream().resolve(graph)
    assert {key.path[0] for key in upstream} == {"shop"}
    assert dg.AssetKey(["shop", "episodes", "support"]) in upstream
    assert merged.resolve_schedule_def("shop_refresh").job_name == "shop_benchmark"
    assert {job.name for job in merged.jobs} == {"benchmark", "publish", "shop_benchmark", "shop_publish"}


def test_every_asset_and_check_is_described(definitions):
    specs = [spec for assets in definitions.assets for spec in (*assets.specs, *assets.check_specs)]

    assert len(specs) > 130
    assert [spec.key for spec in specs if not spec.description] == []


def test_the_schedule_is_off_and_a_tick_selects_every_arm_of_a_fresh_run(definitions):
    schedule = definitions.resolve_schedule_def("refresh")
    assert (schedule.default_status, schedule.execution_timezone) == (dg.DefaultScheduleStatus.STOPPED, "Europe/Paris")
    with dg.instance_for_test() as instance:
        context = dg.build_schedule_context(instance, datetime(2027, 1, 4, 5, tzinfo=UTC))
        (request,) = schedule.evaluate_tick(context).run_requests
        assert instance.get_dynamic_partitions("weekly_runs") == ["weekly-20270104-0500"]
    assert request.tags["dagster/asset_partition_range_start"] == "kimi-2.5|weekly-20270104-0500"
    assert request.tags["dagster/asset_partition_range_end"] == "flash|weekly-20270104-0500"


def test_the_release_is_overdue_a_quarter_after_its_week(definitions):
    policy = definitions.resolve_asset_graph().get(dg.AssetKey("release")).freshness_policy
    assert policy.warn_window.to_timedelta() == timedelta(days=8.75)


@pytest.mark.parametrize(
    ("cron", "gap"),
    [
        ("* * * * *", timedelta(minutes=1)),
        ("0 6 * * 1-5", timedelta(days=3)),
        ("* 9-17 * * 1-5", timedelta(days=2, hours=15, minutes=1)),
        ("@hourly", timedelta(hours=1)),
        ("0 0 1 * *", timedelta(days=31)),
    ],
)
def test_a_weekend_or_a_long_month_is_not_overdue(cron, gap):
    assert freshness_policy(cron).fail_window.to_timedelta() == 2 * gap


@pytest.mark.slow
def test_publishing_imports_neither_litellm_nor_playwright():
    code = "import sys, exectax.cli, exectax.defs.launching; print(*{'litellm', 'playwright'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
