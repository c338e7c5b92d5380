"""A run's scorecard, within 80 columns."""

from rich import box
from rich.table import Table
from rich.text import Text

from exectax.cli.figures import span
from exectax.cli.terminal import console, printable, say
from exectax.units import Row, figure

_HEADINGS = {
    "success_rate": "success\nrate",
    "execution_tax": "execution\ntax",
    "raa": "RAA",
    "cost_per_success_usd": "cost per\nsuccess",
    "episode_p50_ms": "p50\nlatency",
    "episode_p95_ms": "p95\nlatency",
}


def print_scorecard(rows: list[Row]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.add_column("arm", overflow="fold", style="bold")
    for heading in _HEADINGS.values():
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        figures = {metric: figure(row, metric) for metric in _HEADINGS}
        figures["success_rate"] += f" ({row['successes']}/{row['scored_episodes']})"
        cells = []
        for metric, text in figures.items():
            ends = span(metric, row[f"{metric}_ci_low"], row[f"{metric}_ci_high"])
            cells.append(Text.assemble(text, (f"\n{ends}" if ends else "", "dim")))
        table.add_row(Text(printable(row["arm"])), *cells)
    console.print(table)
    say()
    say("Tax: wasted calls per productive call. RAA: success rate x (1 - tax).\nLatency is per episode.", "dim")
    say("Below a figure: its 95% interval, given five or more tasks or task families.", "dim")
    if any(figure(row, "cost_per_success_usd").endswith("*") for row in rows):
        say("* At illustrative prices, which nobody charges.", "dim")
