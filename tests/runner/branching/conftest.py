"""A finished run to branch, and the command that does it."""

import pytest
import yaml
from typer.testing import CliRunner

from exectax.cli import app
from exectax.rawlog import read_run
from exectax.runner.replay import replay_episodes
from tests.support.bench import run, write_benchmark
from tests.support.branching import CLOSE_ONE, PRICE, branch, by_model, capable, parent_id
from tests.support.provider import ScriptedProvider


class Desk:
    """A run of arm `a`, in a benchmark that also has the arm `b` to branch it to."""

    def __init__(self, folder, provider, a, b, fields):
        self.provider = provider
        self.path = write_benchmark(folder, provider, [a], **fields)
        self.ran = run(self.path)
        self.home, self.parent_id, self.first_requests = self.ran.home, parent_id(self.ran), list(provider.requests)
        write_benchmark(folder, provider, [a, {"name": "b", "price": PRICE} | b], **fields)

    def branch(self, step=None, arm="b", **options):
        return branch(self.path, self.home, self.parent_id, arm, step, **options)

    @property
    def search_arguments(self):
        return ["branch", str(self.path), self.parent_id[:8], "--arm", "b", "--home", str(self.home.root)]

    def edit(self, **fields):
        self.path.write_text(yaml.safe_dump(yaml.safe_load(self.path.read_text()) | fields))

    @property
    def requests(self):
        """Those that branches made."""
        return self.provider.requests[len(self.first_requests) :]

    def lines(self, logged, kind):
        lines = read_run(self.home.raw / logged.episode.run_id, [kind])
        return [line for line in lines if line.episode_id == logged.episode.episode_id]

    def assert_replays(self, logged):
        (replay,) = replay_episodes(self.home, [logged.episode.episode_id])
        assert (replay.divergence, replay.replayed.is_success) == (None, logged.result.is_success)


@pytest.fixture
def desk(tmp_path):
    with ScriptedProvider(None) as provider:

        def open_desk(parents, others=capable, a=(), b=(), **fields):
            provider.script = by_model(a=parents, b=others)
            return Desk(tmp_path, provider, dict(a), dict(b), {"tasks": [CLOSE_ONE]} | fields)

        yield open_desk


@pytest.fixture
def command(monkeypatch):
    """Runs the command in this process. Where it would publish, it says so."""
    monkeypatch.setattr("exectax.cli.branch.publish_home", lambda home: print(f"Publishing {home.root}"))
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)
