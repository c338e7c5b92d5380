"""`exectax check`"""

from exectax.cli.options import DEFAULT_HOME, BenchmarkArgument, HomeOption, open_benchmark
from exectax.cli.terminal import say


def check(benchmark: BenchmarkArgument, home: HomeOption = DEFAULT_HOME) -> None:
    """Validate a benchmark and its keys, and estimate calls and spend. No model is called."""
    from exectax.runner.preflight import estimate, preflight

    loaded = open_benchmark(benchmark)
    preflight(loaded)
    say(str(estimate(loaded)))
