"""How shares, money and time read, on the terminal and in the report alike."""

from typing import Any

Row = dict[str, Any]
UNKNOWN = "unknown"
# Sums of the same amounts in another order differ beyond this many places.
_EXACT_PLACES = 12


def percent(fraction: float | None) -> str:
    """Never rounds some to none, or nearly all to all."""
    if fraction is None:
        return UNKNOWN
    if 0 < fraction < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= fraction < 1 else f"{fraction:.1%}"


def dollars(amount: float | None) -> str:
    """Cents, or as many places as show three digits of a smaller amount. From $1,000, whole dollars."""
    if amount is None:
        return UNKNOWN
    size = abs(amount)
    return f"{'-' * (amount < 0)}${size:,.{0 if size >= 1000 else max(2, places(size, 3))}f}"


def seconds(milliseconds: float | None) -> str:
    if milliseconds is None:
        return UNKNOWN
    return f"{milliseconds / 1000:,.{3 if milliseconds < 10 else 2 if milliseconds < 10_000 else 1}f} s"


def places(number: float, digits: int) -> int:
    """The decimal places that show this many significant digits."""
    return digits - 1 - int(f"{round(number, _EXACT_PLACES):.{digits - 1}e}".partition("e")[2])


def in_unit(metric: str, value: float | None) -> str:
    """The end of a column's name gives its unit."""
    return (dollars if metric.endswith("_usd") else seconds if metric.endswith("_ms") else percent)(value)


def change(metric: str, difference: float | None) -> str:
    """Signed. Rates differ by percentage points."""
    if difference is None:
        return UNKNOWN
    difference = round(difference, _EXACT_PLACES)
    return ("-" if difference < 0 else "+") + in_unit(metric, abs(difference)).replace("%", " pt")


def figure(row: Row, metric: str) -> str:
    """From a row of `scorecard` or `trends`. A star marks a cost at illustrative prices."""
    if metric == "cost_per_success_usd" and row["success_rate"] == 0:
        return "no success"
    is_illustrative = metric.endswith("_usd") and row[metric] is not None and row["is_price_illustrative"]
    return in_unit(metric, row[metric]) + "*" * is_illustrative
