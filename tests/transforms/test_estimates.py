"""SQL's figures and Python's estimates agree on uneven logs, and nothing is published when they don't."""

import random
import shutil
from datetime import timedelta
from itertools import product

import pytest

from exectax.home import EXPECTATIONS, TASK_SPECS, TRANSFORMS, Home
from exectax.metrics import METRICS
from tests.support.cli import exectax
from tests.support.logs import STARTED_AT, RunLog

ODDITIES = ["none", "unpriced", "no_usage", "unjudged", "all_wasted", "no_success", "no_claim", "ungraded", "void"]


def scenario(home):
    """Two runs, with an arm for each way in which a figure can be unknown on some of the tasks."""
    rng = random.Random(0)
    for week in range(2):
        began = STARTED_AT + timedelta(weeks=week)
        with RunLog(home, f"uneven-{week}", benchmark="uneven", started_at=began, min_scored=0) as log:
            for arm in ODDITIES:
                log.arm(arm, **({} if arm == "unpriced" else {"input_price": 0.7 + 2 * week, "output_price": 1.3}))
                for suite, task in product(("first", "second"), range(9)):
                    log.task(f"t{task}", suite, identity=f"{task * (1 + week * (task == 8))}", family=f"f{task % 7}")
                    for _ in range(rng.choice([0, 1, 1, 3])):
                        is_odd = arm in ("all_wasted", "no_success") or rng.random() < 0.15
                        play(log.episode(arm, f"t{task}", suite), arm if is_odd else "none", rng)


def play(episode, oddity, rng):
    outcomes = {"unjudged": ["unjudged"], "all_wasted": ["wrapped"]}.get(oddity, ["ok", "ok", "wrapped", "timeout"])
    for outcome in rng.choices(outcomes, k=rng.randrange(5)):
        tokens = None if oddity == "no_usage" else rng.randrange(1, 9000)
        episode.call(outcome, input_tokens=tokens, latency_ms=(ms := rng.uniform(1, 900)), first_token_ms=ms / 3)
    episode.step()
    duration_ms = rng.choice([None, *range(900, 60_000, 7000)])
    if oddity in ("ungraded", "void"):
        episode.end(oddity, duration_ms=duration_ms)
    else:
        is_success = oddity not in ("no_success", "no_claim") and rng.random() < 0.6
        claim = None if oddity == "no_claim" else rng.random() < 0.8
        episode.end(is_success=is_success, is_claimed_success=claim, duration_ms=duration_ms)


def test_uneven_logs_publish_with_each_figure_inside_its_interval_or_with_none(published):
    rows = published.rows("from scorecard where benchmark = 'uneven'")

    assert len(rows) == 2 * len(ODDITIES)
    for name in (metric.name for metric in METRICS.values() if metric.is_on_scorecard):
        figures = [(row[f"{name}_ci_low"], row[name], row[f"{name}_ci_high"]) for row in rows]
        assert any(None not in each for each in figures), name
        for low, figure, high in figures:
            assert (low, high) == (None, None) or low <= figure <= high, name


@pytest.mark.slow
def test_a_wrong_formula_in_sql_stops_the_publish(tmp_path):
    package = shutil.copytree(TRANSFORMS.parent / "orchestration" / "exectax", tmp_path / "copy" / "exectax")
    for folder in (TRANSFORMS, EXPECTATIONS, TASK_SPECS):
        shutil.copytree(folder, package / folder.name, ignore=shutil.ignore_patterns("target", "logs"))
    formulas = package / "transforms" / "macros" / "tax.sql"
    opening = "{% macro raa_bounded() -%}"
    formulas.write_text(formulas.read_text().replace(opening, f"{opening} 0.1 *"))
    home = Home(tmp_path / "home")
    with RunLog(home, "run") as log:
        log.arm("a")
        for task in range(6):
            log.episode("a", f"task-{task}").call().step().end(is_success=task < 3)

    environment = {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    publish = exectax("publish", "--home", home.root, env=environment)

    assert publish.returncode != 0
    assert '"metric":"raa_bounded","in_sql":0.05,"in_python":0.5' in publish.stdout + publish.stderr
    assert not home.latest.exists()
