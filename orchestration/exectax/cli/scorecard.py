"""A run's scorecard, within 80 columns."""

from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from exectax.cli.terminal import console, printable, say

UNKNOWN = "unknown"


def print_scorecard(rows: list[dict[str, Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("arm", overflow="fold", style="bold")
    for heading in ("success\nrate", "execution\ntax", "RAA", "cost per\nsuccess", "p50\nlatency", "p95\nlatency"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(
            Text(printable(row["arm"])),
            f"{_percent(row['success_rate'])} ({row['successes']}/{row['scored_episodes']})",
            _percent(row["execution_tax"]),
            _percent(row["raa"]),
            _cost_per_success(row),
            _seconds(row["episode_p50_ms"]),
            _seconds(row["episode_p95_ms"]),
        )
    console.print(table)
    say()
    say("Tax: wasted calls per productive call. RAA: success rate x (1 - tax).\nLatency is per episode.", "dim")
    if any(_cost_per_success(row).endswith("*") for row in rows):
        say("* At illustrative prices, which nobody charges.", "dim")


def dollars(amount: float | None) -> str:
    """Cents, or as many places as show three digits of a smaller amount."""
    if amount is None:
        return UNKNOWN
    places = 2 - int(f"{amount:.2e}".partition("e")[2])
    return f"${amount:,.{max(places, 2)}f}"


def _cost_per_success(row: dict[str, Any]) -> str:
    if row["cost_per_success_usd"] is None:
        return "no success" if row["success_rate"] == 0 else UNKNOWN
    return dollars(row["cost_per_success_usd"]) + ("*" if row["is_price_illustrative"] else "")


def _percent(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else f"{fraction:.1%}"


def _seconds(milliseconds: float | None) -> str:
    return UNKNOWN if milliseconds is None else f"{milliseconds / 1000:,.{2 if milliseconds < 10_000 else 1}f} s"
