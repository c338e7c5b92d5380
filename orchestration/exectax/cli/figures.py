"""How figures and differences read on the terminal."""

from exectax.units import UNKNOWN, dollars, percent, places, seconds

LABELS = {
    "success_rate": "success rate",
    "execution_tax": "execution tax",
    "raa_bounded": "bounded RAA",
    "cost_per_success_usd": "cost per success",
    "episode_p50_ms": "p50 latency",
}


def figure(metric: str, value: float | None) -> str:
    return (dollars if metric.endswith("_usd") else seconds if metric.endswith("_ms") else percent)(value)


def change(metric: str, difference: float | None) -> str:
    """Signed. Rates differ by percentage points."""
    if difference is None:
        return UNKNOWN
    return ("-" if difference < 0 else "+") + figure(metric, abs(difference)).replace("%", " pt")


def span(metric: str, low: float | None, high: float | None) -> str:
    """An interval to two digits, in the unit of the figure beside it. Empty when there is none."""
    if low is None or high is None:
        return ""
    scale = 1 if metric.endswith("_usd") else 0.001 if metric.endswith("_ms") else 100
    # Few digits keep a scorecard within 80 columns, but a small positive end must not read as 0.
    shown = max(places(max(-low, high) * scale, 2), places(low * scale, 1) if low > 0 and scale == 1 else 0, 0)
    return f"{low * scale:z.{shown}f}..{high * scale:z.{shown}f}"
