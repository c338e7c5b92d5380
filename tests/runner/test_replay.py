import pytest

from exectax.errors import InputError
from exectax.home import Home
from exectax.runner.regrading.regrade import regrade_run
from exectax.runner.replay import replay_episodes
from exectax.specs.loading import load_benchmark
from tests.support.bench import LOOK, RIGHT, in_turn, lookups, run, write_benchmark
from tests.support.browser_solver import careful
from tests.support.cli import exectax
from tests.support.policies import run_policies
from tests.support.provider import ScriptedProvider, call, cut, fail, say
from tests.support.tool_solver import solve_carefully

TEAM = [call("delegate", worker=1, subtask="Look."), LOOK, RIGHT, RIGHT]


def assert_all_replay(ran, benchmark="benchmark.yaml"):
    replays = replay_episodes(ran.home, ran.values("episode", "episode_id"))
    assert [replay.divergence for replay in replays if replay.divergence] == []
    assert [replay.replayed.is_success for replay in replays] == [replay.stored.is_success for replay in replays] != []
    # The log alone must give the same grades too.
    summary = regrade_run(ran.home, load_benchmark(ran.home.root.with_name(benchmark)), ran.run_id)
    assert (summary.outcomes.total(), ran.lines("regrade")) == (len(replays), [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arm", "replies"),
    [
        ({"output": "prompt"}, [say("Hm."), fail(429), LOOK, RIGHT]),
        ({"verify": True}, [call("close", order="1"), LOOK, RIGHT]),
        ({"team": 2}, TEAM),
        ({"stream": True}, [say("Hm."), cut(LOOK, 2), LOOK, RIGHT]),
        ({"stream": True, "model": "gemini/a"}, [LOOK, RIGHT]),
        ({}, [say("Hm.")]),
    ],
)
def test_an_episode_replays_to_the_same_steps_and_grade_with_the_provider_gone(tmp_path, arm, replies):
    with ScriptedProvider(in_turn(*replies)) as provider:
        ran = run(write_benchmark(tmp_path, provider, [arm], lookups(3), conditions=["clean", "flaky", "deceptive"]))

    assert_all_replay(ran)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "policy", "conditions"),
    [
        ({"suite": "tools"}, solve_carefully, ["clean"]),
        ({"suite": "tools", "sample": 17}, solve_carefully, ["flaky", "drift", "deceptive", "reworded", "garbled"]),
        ({"suite": "web", "sample": 4}, careful, ["clean", "flaky", "deceptive", "cluttered"]),
        ({"suite": "web", "sample": 2}, careful, ["reworded", "garbled"]),
        ({"suite": "quickstart"}, careful, ["clean"]),
    ],
)
def test_episodes_of_the_bundled_suites_replay_without_divergence(tmp_path, suite, policy, conditions):
    ran = run_policies(Home(tmp_path / "home"), "bundled", {"a": policy}, suites=[suite], conditions=conditions)

    assert all(ran.values("result", "is_success"))
    assert_all_replay(ran, "bundled.yaml")


def test_the_first_divergence_is_reported(tmp_path):
    with ScriptedProvider(in_turn(call("busy"), LOOK, RIGHT)) as provider:
        ran = run(write_benchmark(tmp_path, provider))
    desk = tmp_path / "desk.py"
    desk.write_text(desk.read_text().replace("says the desk", "they say"))

    replay = exectax("replay", ran.result.episode_id[:6], "--home", ran.home.root)

    assert replay.returncode == 1
    assert "First divergence at step 2: observation" in replay.stdout
    with pytest.raises(InputError, match="No episode"):
        replay_episodes(ran.home, ["nothing"])
