import pytest

from exectax.errors import InputError
from exectax.runner.replay import replay_episode
from tests.support.bench import in_turn, lookups, run, write_benchmark
from tests.support.cli import exectax
from tests.support.provider import ScriptedProvider, call, fail, say

LOOK, RIGHT = call("status", order="1"), call("finish", answer="open")
TEAM = [call("delegate", worker=1, subtask="Look."), LOOK, RIGHT, RIGHT]


@pytest.mark.parametrize(
    ("arm", "replies"),
    [
        ({"output": "prompt"}, [say("Hm."), fail(429), LOOK, RIGHT]),
        ({"verify": True}, [call("close", order="1"), LOOK, RIGHT]),
        ({"team": 2}, TEAM),
        ({}, [say("Hm.")]),
    ],
)
def test_an_episode_replays_to_the_same_steps_and_grade_with_the_provider_gone(tmp_path, arm, replies):
    with ScriptedProvider(in_turn(*replies)) as provider:
        ran = run(write_benchmark(tmp_path, provider, [arm], lookups(3), conditions=["clean", "flaky", "deceptive"]))

    for result in ran.lines("result"):
        replay = replay_episode(ran.home, result.episode_id)
        assert (replay.divergence, replay.replayed.is_success) == (None, result.is_success)


def test_the_first_divergence_is_reported(tmp_path):
    with ScriptedProvider(in_turn(call("busy"), LOOK, RIGHT)) as provider:
        ran = run(write_benchmark(tmp_path, provider))
    desk = tmp_path / "desk.py"
    desk.write_text(desk.read_text().replace("says the desk", "they say"))

    replay = exectax("replay", ran.result.episode_id, "--home", ran.home.root)

    assert replay.returncode == 1
    assert "First divergence at step 2: observation" in replay.stdout
    with pytest.raises(InputError, match="No episode"):
        replay_episode(ran.home, "nothing")
