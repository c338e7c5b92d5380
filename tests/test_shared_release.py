"""A scenario that breaks fails its own module's tests, and no others."""

from types import SimpleNamespace

import pytest

from tests.support.logs import RunLog
from tests.support.shared_release import Releases


def sound(home):
    with RunLog(home, "sound") as log:
        log.arm("a")
        log.episode("a", "task").call().step().end()


def raising(home):
    raise ValueError("the set-up broke")


def unpublishable(home):
    (home.raw / "broken").mkdir(parents=True)
    (home.raw / "broken" / "log.jsonl").write_text("not a record\n")


@pytest.mark.slow
def test_only_the_modules_of_broken_scenarios_go_without_a_release(tmp_path):
    modules = [SimpleNamespace(__name__=each.__name__, scenario=each) for each in (sound, raising, unpublishable)]
    releases = Releases(tmp_path, modules)

    with pytest.raises(pytest.fail.Exception, match="the set-up broke"):
        releases.of("raising")
    with pytest.raises(pytest.fail.Exception, match=r"log\.jsonl"):
        releases.of("unpublishable")
    assert releases.of("sound").rows("select run_id from scorecard") == [{"run_id": "sound"}]
    assert releases.unexplained_error() is None
