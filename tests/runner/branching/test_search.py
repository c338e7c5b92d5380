"""The search for a point of no return: what it finds, says and pays for."""

import json
import subprocess
import threading
from collections import Counter

import pytest

from exectax.cli.branch import finding
from exectax.environments.browser import find_ref
from exectax.runner.branching.search import Tally
from tests.support.bench import call_number, in_order
from tests.support.branching import DONE, capable, careless
from tests.support.cli import EXECTAX
from tests.support.provider import call, fail


@pytest.mark.parametrize("fatal_step", [1, 3, 6])
def test_the_search_finds_a_known_point_of_no_return(desk, fatal_step):
    outcome = desk(careless(fatal_step)).branch()

    assert (outcome.tally.last_saved, outcome.tally.first_lost, outcome.stopped) == (fatal_step, fatal_step + 1, None)
    assert len(outcome.new) == 3
    assert next(finding(outcome.tally, "b")).startswith(f"Point of no return: step {fatal_step}. b succeeds")


@pytest.mark.parametrize("trials", [1, 3])
def test_halving_finds_every_point_of_no_return_with_few_branches(trials):
    steps = list(range(1, 31))
    for point in range(31):
        tally = Tally(steps, trials, Counter(), Counter())
        while step := tally.next_step():
            tally.scored.update([step])
            tally.successes.update([step] * (step <= point))

        assert (tally.last_saved, tally.open_steps) == (point or None, [])
        assert set(tally.scored.values()) == {trials}
        assert len(tally.scored) <= 5


@pytest.mark.parametrize(
    ("scored", "successes", "said"),
    [
        ({1: 1, 3: 1}, {}, ["No point of no return", "did not try steps 2, 4, 5"]),
        ({5: 1}, {5: 1}, ["step 5, the last"]),
        ({1: 1, 3: 1, 4: 1}, {3: 1}, ["step 3.", "doesn't only fall here: b failed from step 1", "chance of 50%"]),
        ({1: 1, 5: 1}, {1: 1}, ["Undecided: b succeeded from step 1 and failed from step 5, and steps 2 to 4"]),
    ],
)
def test_a_finding_says_what_was_tried_and_assumed(scored, successes, said):
    text = "\n".join(finding(Tally([1, 2, 3, 4, 5], 1, Counter(scored), Counter(successes)), "b"))

    assert [words for words in said if words not in text] == []


def test_a_search_that_runs_out_of_branches_is_undecided_and_a_repeat_pays_only_for_the_rest(desk):
    bench = desk(careless(3))

    first, second, third = bench.branch(max_branches=1), bench.branch(), bench.branch()

    assert "limit of 1" in first.stopped and next(finding(first.tally, "b")).startswith("Undecided")
    assert [len(outcome.new) for outcome in (first, second, third)] == [1, 2, 0]
    assert (third.tally.last_saved, third.progress.calls, len(bench.requests)) == (3, 6, 6)


def test_the_budget_stops_a_search_without_blaming_the_arm(desk):
    bench = desk(careless(3), lambda request: capable(request).but(usage=(1000, 0)))
    bench.edit(budget_usd=2.5)

    outcome = bench.branch()

    assert [logged.status for logged in outcome.new] == ["failure", "stopped"]
    assert ("budget" in outcome.stopped, outcome.progress.spend_usd) == (True, 3)
    assert outcome.tally.scored == {4: 1}


def test_a_void_branch_is_no_failure_and_another_takes_its_place(desk):
    bench = desk(careless(3), in_order(fail(400), call("close", order="1"), DONE))

    outcome = bench.branch(2)

    assert [(logged.start.trial, logged.status) for logged in outcome.new] == [(1, "void"), (2, "success")]
    assert outcome.tally.scored == {2: 1}


@pytest.mark.slow
def test_a_killed_search_warns_again_goes_on_and_publishes(desk, tmp_path, command):
    (tmp_path / "hooks.py").write_text("def reset(episode):\n    pass\n")
    has_arrived, is_killed = threading.Event(), threading.Event()

    def held_at_the_third_request(request):
        if len(bench.requests) == 3:
            has_arrived.set()
            is_killed.wait(100)
        return capable(request)

    bench = desk(careless(3), held_at_the_third_request, suite={"before_episode": "./hooks.py:reset"})
    with subprocess.Popen([EXECTAX, *bench.search_arguments], stdout=subprocess.DEVNULL) as process:
        has_arrived.wait(100)
        process.kill()
    is_killed.set()

    result = command(*bench.search_arguments)

    assert (result.exit_code, len(bench.requests)) == (0, 7)
    for said in ("from step 2  unfinished (run", "live system: close (step 3)", "no return: step 3.", "Publishing"):
        assert said in result.stdout


SHOP = """
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, RedirectResponse
from starlette.routing import Route

BUTTON = '<form method="post" action="/{0}"><button>{0}</button></form>'


class Shop:
    def __init__(self):
        self.state = {"order": "open"}
        self.app = Starlette(routes=[Route("/", self.page), Route("/{verb}", self.act, methods=["POST"])])

    def page(self, request):
        buttons = BUTTON.format("Ship") + BUTTON.format("Cancel")
        return HTMLResponse(f'<p>The order is {self.state["order"]}</p><a href="/">Refresh</a>{buttons}')

    def act(self, request):
        if self.state["order"] == "open":
            self.state["order"] = request.path_params["verb"]
        return RedirectResponse("/", 303)
"""


@pytest.mark.slow
def test_the_search_finds_a_known_point_of_no_return_in_a_browser(desk, tmp_path):
    def clicking(*targets):
        def script(request):
            if call_number(request) > len(targets):
                return DONE
            seen = [m["content"] for m in request.messages if m["role"] != "assistant" and "[e" in str(m["content"])]
            page = seen[-1] if isinstance(seen[-1], str) else seen[-1][0]["text"]
            return call("click", ref=find_ref(page, targets[call_number(request) - 1]))

        return script

    (tmp_path / "shop.py").write_text(SHOP)
    task = {"id": "ship", "goal": "Ship it.", "site": "shop", "start_url": "/", "expect": {"state": {"order": "Ship"}}}
    parents = clicking('link "Refresh"', 'button "Cancel"', 'link "Refresh"')
    suite = {"tools": None, "sites": {"shop": "./shop.py:Shop"}}
    bench = desk(parents, clicking('button "Ship"'), b={"vision": True}, tasks=[task], suite=suite)

    outcome = bench.branch()

    assert (outcome.tally.last_saved, outcome.tally.first_lost) == (2, 3)
    assert json.dumps(bench.requests[0].messages).count("data:image/png") == 3
    bench.assert_replays(outcome.new[-1])
