"""What can't be branched, and what is warned of first."""

import pytest

from exectax.errors import InputError
from exectax.rawlog import read_run
from exectax.runner.branching.parent import read_parent
from tests.support.bench import LOOK, RIGHT, in_turn, lookups
from tests.support.branching import DONE, careless
from tests.support.logs import RunLog


@pytest.mark.parametrize(
    ("a", "b", "problem"),
    [
        ({"team": 2}, {}, "its arm is a team"),
        ({}, {"team": 2}, "arm b can't take over an episode: it is a team"),
        ({}, {"command": ["true"]}, "a program of its own"),
        ({}, {"name": "c"}, "has no arm 'b'"),
    ],
)
def test_arms_that_cannot_be_branched_are_refused(desk, a, b, problem):
    bench = desk(in_turn(DONE), a=a, b=b)

    with pytest.raises(InputError, match=problem):
        bench.branch(1)
    assert not list(bench.home.raw.glob("*/branches"))


def test_episodes_that_cannot_be_branched_are_refused(desk):
    bench = desk(in_turn(LOOK, RIGHT), in_turn(RIGHT), tasks=lookups(1))
    (logged,) = bench.branch(2).new
    with RunLog(bench.home, "logs", source="inspect") as log:
        log.arm("a")
        log.episode("a", "task").call().step().end()
    (imported,) = read_run(bench.home.raw / "logs", ["episode"])

    with pytest.raises(InputError, match="succeeded, so it has no point of no return"):
        bench.branch()
    with pytest.raises(InputError, match=f"is a branch. Branch its parent, {bench.parent_id}"):
        read_parent(bench.home, logged.episode.episode_id)
    with pytest.raises(InputError, match="was imported"):
        read_parent(bench.home, imported.episode_id)


def test_only_writes_to_what_outlasts_an_episode_are_warned_of(desk, tmp_path):
    in_memory = desk(careless(3))
    assert read_parent(in_memory.home, in_memory.parent_id).live_writes() == []

    (tmp_path / "hooks.py").write_text("def reset(episode):\n    pass\n")
    live = desk(careless(3), suite={"before_episode": "./hooks.py:reset"})
    parent = read_parent(live.home, live.parent_id)
    assert ([step.step for step in parent.live_writes(4)], parent.live_writes(3)) == ([3], [])
