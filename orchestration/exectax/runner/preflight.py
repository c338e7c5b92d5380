"""What can be known before any call: whether a benchmark can run, and what may spoil its results."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from exectax.agent.guards.needs import guard_problems, guard_warnings
from exectax.environments.browser.chromium import find_chromium
from exectax.environments.checking import check_suite
from exectax.errors import InputError
from exectax.gateway.checks import command_problems
from exectax.grading.judge import is_same_model
from exectax.home import TASK_SPECS, Home
from exectax.llm.cures import request_problems
from exectax.llm.images import takes_images
from exectax.llm.prices import is_cost_knowable
from exectax.llm.routes import key_variable, settings_problem
from exectax.llm.windows import window_tokens
from exectax.runner.episodes import applies
from exectax.specs.arms import Arm, Endpoint
from exectax.specs.home_settings import load_home_settings
from exectax.specs.loading import LoadedBenchmark
from exectax.traffic.tasks import TrafficSuite
from exectax.warehouse.dbt_project import read_manifest


def preflight(benchmark: LoadedBenchmark, home: Home, arms: Collection[str] | None = None) -> None:
    """Raises InputError with everything that would stop a run of these arms, or of all."""
    chosen = [arm for arm in benchmark.spec.arms if arms is None or arm.name in arms]
    problems = [f"{benchmark.path}: {problem}" for problem in _problems(benchmark, chosen)]
    problems += [
        f"{home.settings}: {problem}" for problem in _copy_problems(load_home_settings(home.settings).publish_to)
    ]
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    if home.models.exists():
        read_manifest(home)
    for suite in benchmark.suites:
        check_suite(suite)
    has_pages = any(task.start_url for suite in benchmark.suites for task in suite.tasks)
    if has_pages and not all(arm.command for arm in chosen):
        find_chromium()


def missing_keys(benchmark: LoadedBenchmark, arms: Collection[str]) -> dict[str, str]:
    """The arms among these whose key is not set, each with what to do."""
    chosen = [arm for arm in benchmark.spec.arms if arm.name in arms]
    return {arm.name: problem for arm in chosen for each in arm.endpoints if (problem := _key_problem("it", each))}


def warnings(benchmark: LoadedBenchmark) -> Iterator[str]:
    """What doesn't stop a run, but may spoil its results."""
    own_suites = [suite for suite in benchmark.suites if not Path(suite.folder).is_relative_to(TASK_SPECS)]
    bare = [suite.name for suite in own_suites if any(task.expect.answer for task in suite.tasks)]
    for arm in benchmark.spec.arm_endpoints:
        if bare and arm in benchmark.spec.arms and (arm.ends_with == "text" or arm.command):
            yield (
                f"{arm.name}: it may reply in a sentence, and `answer` in {', '.join(bare)} wants the value alone. "
                "Use `says`, or ask for the value alone in the goal."
            )
        if benchmark.spec.pick_by != "success_rate" and not is_cost_knowable(arm):
            yield f"{arm.name}: it has no known price, so it can't be the pick. Give it a `price` (zeros if free)."
        if arm in benchmark.spec.arms:  # its workers have the same guards
            yield from guard_warnings(arm, benchmark.suites)
        if arm.vision and not takes_images(arm):
            yield f"{arm.name}: it isn't known whether {arm.model} takes images. `check --live` sends it one."
        if arm.memory_tokens and (window := window_tokens(arm)) and arm.memory_tokens >= window:
            yield f"{arm.name}: memory_tokens fills its window of {window:,} tokens, so a long episode will overflow."


def _problems(benchmark: LoadedBenchmark, arms: list[Arm]) -> Iterator[str]:
    spec = benchmark.spec
    tasks = [(suite, task) for suite in benchmark.suites for task in suite.tasks]
    for arm in arms:
        yield from endpoint_problems(f"arm {arm.name}", as_checked(benchmark, arm), spec.budget_usd)
        if workers := arm.worker_arm:
            yield from endpoint_problems(f"the worker_model of arm {arm.name}", workers, spec.budget_usd)
        yield from command_problems(arm, benchmark.suites)
        yield from guard_problems(arm, benchmark.suites)
        if spec.judge and is_same_model(spec.judge.model, arm.model) and not spec.judge.allow_own_model:
            yield (
                f"arm {arm.name} would be judged by its own model, and models overrate their own work. "
                "Choose another judge, or set judge.allow_own_model."
            )
        if not any(applies(condition, suite, task, arm) for condition in spec.conditions for suite, task in tasks):
            yield _nothing_to_run(benchmark, arm)
    for name, model in spec.other_models.items():
        yield from endpoint_problems(name, model, spec.budget_usd)
    yield from _copy_problems(spec.publish_to)
    if spec.pick_by != "success_rate" and not any(map(is_cost_knowable, spec.arms)):
        yield f"pick_by: {spec.pick_by} needs costs, and no arm has a known price. Give each a `price` (zeros if free)."
    for condition in spec.conditions:
        if not (benchmark.is_replay or any(applies(condition, *each, arm) for arm in spec.arms for each in tasks)):
            yield f"the condition {condition} applies to none of the tasks. Remove it."
    for suite in benchmark.suites:
        if suite.exclusive and spec.concurrency_sweep:
            yield f"suite {suite.name} runs one episode at a time (`exclusive`), so concurrency_sweep can't load it."
        if suite.mcp and (variable := suite.mcp.api_key_env) and not os.environ.get(variable):
            yield f"suite {suite.name} needs a key in {variable}. Set it in the environment or in .env."


def as_checked(benchmark: LoadedBenchmark, arm: Arm) -> Arm:
    """The arm as a sample request tries it. A log's requests may force no tool call, and some models allow none."""
    return arm.model_copy(update={"ends_with": "text"}) if benchmark.is_replay else arm


def _nothing_to_run(benchmark: LoadedBenchmark, arm: Arm) -> str:
    for suite in benchmark.suites:
        if isinstance(suite, TrafficSuite):
            return f"arm {arm.name} can be sent none of the requests. {suite.left_out_for(arm.name)[0]}"
    return f"none of the conditions applies to arm {arm.name}. Add clean."


def endpoint_problems(who: str, endpoint: Endpoint, budget_usd: float | None) -> Iterator[str]:
    for problem in [refused] if (refused := settings_problem(endpoint)) else request_problems(endpoint):
        yield f"{who}: {problem}"
    if no_key := _key_problem(who, endpoint):
        yield no_key
    if budget_usd and not is_cost_knowable(endpoint):
        yield f"budget_usd can't be kept, because {who} has no known price. Give it a `price` (zeros if it is free)."


def _key_problem(who: str, endpoint: Endpoint) -> str | None:
    if (variable := key_variable(endpoint)) and not os.environ.get(variable, "").strip():
        return f"{who} needs a key in {variable}. Set it in the environment or in .env."
    return None


def _copy_problems(variable: str | None) -> Iterator[str]:
    if variable and not os.environ.get(variable):
        yield f"publish_to needs a PostgreSQL URL in {variable}. Set it in the environment or in .env."
