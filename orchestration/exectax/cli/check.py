"""`exectax check`"""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from exectax.cli.live_check import print_live_checks
from exectax.cli.options import DEFAULT_HOME, BenchmarkArgument, HomeOption, open_benchmark, open_home
from exectax.cli.terminal import console, plain_table, printable, say
from exectax.cli.traffic import print_draw
from exectax.units import dollars, total

if TYPE_CHECKING:
    from exectax.specs.arms import Endpoint
    from exectax.specs.loading import LoadedBenchmark


def check(
    benchmark: BenchmarkArgument,
    live: Annotated[
        bool, typer.Option("--live", help="Also make two small calls for each arm, which the provider bills.")
    ] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Validate a benchmark, its keys and each arm's request, and estimate its spend and what it can show.

    Only --live calls a model.
    """
    loaded = open_benchmark(benchmark)
    from exectax.runner.preflight import as_checked, preflight

    preflight(loaded, open_home(home))
    endpoints: dict[str, Endpoint] = {arm.name: as_checked(loaded, arm) for arm in loaded.spec.arm_endpoints}
    endpoints |= loaded.spec.other_models
    _warn_of_retirements(endpoints)
    print_warnings(loaded)
    if live:
        _check_live(endpoints)
    say(f"{loaded.path} is ready to run.\n")
    _print_estimates(loaded)
    from exectax.cli.power import print_power

    print_power(loaded, open_home(home))


def print_warnings(loaded: "LoadedBenchmark") -> None:
    from exectax.environments.placeholders import unlisted_warning
    from exectax.environments.sharing import sharing_warning
    from exectax.runner.preflight import warnings

    of_suites = (find(suite) for suite in loaded.suites for find in (sharing_warning, unlisted_warning))
    for warning in filter(None, (*warnings(loaded), *of_suites)):
        say(warning, "yellow")
    if loaded.is_replay:
        print_draw(loaded)


def _warn_of_retirements(endpoints: dict[str, "Endpoint"]) -> None:
    from exectax.llm.retirement import retirement_date

    for name, endpoint in endpoints.items():
        if day := retirement_date(endpoint):
            say(f"{name}: litellm lists {endpoint.model} as retired from {day}.", "yellow")


def _check_live(endpoints: dict[str, "Endpoint"]) -> None:
    from exectax.runner.live_check import check_live

    checks = {name: check_live(endpoint) for name, endpoint in endpoints.items()}
    print_live_checks(checks)
    if any(check.failure for check in checks.values()):
        sys.exit(1)
    say()


def _print_estimates(loaded: "LoadedBenchmark") -> None:
    from exectax.runner.estimating import REPLAY_SPEND_ASSUMES, SPEND_ASSUMES, estimate

    estimates = estimate(loaded)
    table = plain_table()
    table.add_column("arm", overflow="fold", style="bold")
    for heading in ("episodes", "likely\ncalls", "most\ncalls", "likely\nspend", "spend at\nmost calls"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, arms in [*((each.arm, [each]) for each in estimates), ("all arms", estimates)]:
        table.add_row(
            Text(printable(name)),
            f"{sum(arm.episodes for arm in arms):,}",
            f"{sum(arm.calls for arm in arms):,}",
            f"{sum(arm.most_calls for arm in arms):,}",
            dollars(total([arm.spend_usd for arm in arms])),
            dollars(total([arm.most_spend_usd for arm in arms])),
        )
    console.print(table)
    say(f"\n{REPLAY_SPEND_ASSUMES if loaded.is_replay else SPEND_ASSUMES}", "dim")
    for name in loaded.spec.other_models:
        say(f"{name[0].upper()}{name[1:]}'s calls come on top.", "dim")
    if illustrative := [arm.name for arm in loaded.spec.arm_endpoints if arm.price and arm.price.illustrative]:
        say(f"Nobody charges the illustrative prices of {', '.join(illustrative)}.", "dim")
    if loaded.spec.budget_usd:
        say(f"The run stops at its budget of {dollars(loaded.spec.budget_usd)}.", "dim")
