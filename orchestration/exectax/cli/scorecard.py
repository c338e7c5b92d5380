"""A run's scorecard, within 80 columns."""

from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from exectax.cli.figures import span
from exectax.cli.terminal import console, printable, say
from exectax.units import UNKNOWN, dollars, percent, seconds

_METRICS = ("success_rate", "execution_tax", "raa", "cost_per_success_usd", "episode_p50_ms", "episode_p95_ms")


def print_scorecard(rows: list[dict[str, Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.add_column("arm", overflow="fold", style="bold")
    for heading in ("success\nrate", "execution\ntax", "RAA", "cost per\nsuccess", "p50\nlatency", "p95\nlatency"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        figures = (
            f"{percent(row['success_rate'])} ({row['successes']}/{row['scored_episodes']})",
            percent(row["execution_tax"]),
            percent(row["raa"]),
            _cost_per_success(row),
            seconds(row["episode_p50_ms"]),
            seconds(row["episode_p95_ms"]),
        )
        spans = (span(metric, row[f"{metric}_ci_low"], row[f"{metric}_ci_high"]) for metric in _METRICS)
        cells = (
            Text.assemble(figure, (f"\n{ends}" if ends else "", "dim"))
            for figure, ends in zip(figures, spans, strict=True)
        )
        table.add_row(Text(printable(row["arm"])), *cells)
    console.print(table)
    say()
    say("Tax: wasted calls per productive call. RAA: success rate x (1 - tax).\nLatency is per episode.", "dim")
    say("Below a figure: its 95% interval, given five or more tasks or task families.", "dim")
    if any(_cost_per_success(row).endswith("*") for row in rows):
        say("* At illustrative prices, which nobody charges.", "dim")


def _cost_per_success(row: dict[str, Any]) -> str:
    if row["cost_per_success_usd"] is None:
        return "no success" if row["success_rate"] == 0 else UNKNOWN
    return dollars(row["cost_per_success_usd"]) + ("*" if row["is_price_illustrative"] else "")
