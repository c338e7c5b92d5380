"""A branch's calls and spend are counted apart from its run's."""

import pytest

from exectax.gate.published_run import _latest_run
from exectax.runner.regrading.regrade import regrade_run
from exectax.runner.run_state import RunState
from exectax.specs.loading import load_benchmark
from tests.support.branching import CLOSE_ONE, careless
from tests.support.provider import ScriptedProvider, call


def test_branches_are_no_part_of_a_run(desk, tmp_path):
    bench = desk(careless(3))
    before = bench.ran.lines(), RunState(bench.home.raw / bench.ran.run_id).progress

    bench.branch(2, trials=2)

    assert (bench.ran.lines(), RunState(bench.home.raw / bench.ran.run_id).progress) == before
    assert _latest_run(bench.home) == bench.ran.run_id
    assert regrade_run(bench.home, load_benchmark(bench.path), bench.ran.run_id).episodes == 1


@pytest.mark.parametrize(("expect", "others"), [({}, ""), ({"judge": "Polite."}, ", and its judge or customer 1")])
def test_the_closing_line_counts_the_judges_calls_apart_from_the_arms(desk, command, expect, others):
    task = CLOSE_ONE | {"expect": CLOSE_ONE["expect"] | expect}
    with ScriptedProvider(lambda request: call("grade", reason="It is.", is_success=True)) as judges:
        bench = desk(careless(3), tasks=[task], judge={"model": "openai/judge", "api_base": judges.url})

        result = command(*bench.search_arguments, "--step", "2")

    assert (len(bench.requests), len(judges.requests)) == (2, len(expect))
    assert f"branches, b has made 2 call(s){others}: $" in " ".join(result.stdout.split())
