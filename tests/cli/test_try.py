import subprocess
import threading

import pytest

from exectax.errors import InputError
from exectax.specs.loading import load_benchmark
from exectax.specs.one_episode import one_episode
from tests.support.bench import LOOK, RIGHT, call_number, in_turn, lookups, write_benchmark
from tests.support.cli import EXECTAX, exectax
from tests.support.provider import ScriptedProvider, say


@pytest.mark.slow
def test_try_prints_each_step_as_it_happens_and_stores_nothing(tmp_path):
    has_read_step = threading.Event()

    def script(request):
        if call_number(request) == 3 and not has_read_step.wait(30):
            return say("The step was never printed.")
        return in_turn(say("Let me see."), LOOK, RIGHT)(request)

    with ScriptedProvider(script) as provider:
        path = write_benchmark(tmp_path, provider, [{"name": "a"}, {"name": "b"}], lookups(3), trials=5)
        command, output = [EXECTAX, "try", path, "t1", "--arm", "b", "--home", tmp_path / "home"], ""
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                output += line
                if "order 1 is open" in line:
                    has_read_step.set()

    assert process.returncode == 0
    assert all(part in output for part in ("desk/t1 on arm b", "no_action", "Let me see.", "Success", "3 call(s)"))
    assert [request.model for request in provider.requests] == ["b"] * 3
    assert not list((tmp_path / "home").rglob("*.jsonl"))


@pytest.mark.slow
def test_try_makes_one_attempt_at_an_episode_that_a_broken_check_voids_and_names_the_cause(tmp_path):
    (tmp_path / "checks.py").write_text("def typo(evidence):\n    return evidence.answr == 'open'\n")
    task = lookups(1)[0] | {"expect": {"function": "./checks.py:typo"}}

    with ScriptedProvider(in_turn(RIGHT)) as provider:
        result = exectax("try", write_benchmark(tmp_path, provider, tasks=[task]), "t0", "--home", tmp_path / "home")

    assert (result.returncode, len(provider.requests)) == (1, 1)
    assert "No grade" in result.stdout
    assert "answr" in result.stdout


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("desk/t00", None, "clean"), "Did you mean 'desk/t0'"),
        (("t0", "nobody", "clean"), "no arm 'nobody'. Choose from: a."),
        (("t0", None, "flakey"), "Did you mean 'flaky'"),
    ],
)
def test_a_mistyped_task_arm_or_condition_is_named(tmp_path, names, message):
    with ScriptedProvider(in_turn(RIGHT)) as provider, pytest.raises(InputError, match=message):
        one_episode(load_benchmark(write_benchmark(tmp_path, provider)), *names)
