"""How metrics and their intervals read on the terminal."""

from exectax.units import places

LABELS = {
    "success_rate": "success rate",
    "execution_tax": "execution tax",
    "raa_bounded": "bounded RAA",
    "cost_per_success_usd": "cost per success",
    "episode_p50_ms": "p50 latency",
}


def span(metric: str, low: float | None, high: float | None) -> str:
    """An interval to two digits, in the unit of the figure beside it. Empty when there is none."""
    if low is None or high is None:
        return ""
    scale = 1 if metric.endswith("_usd") else 0.001 if metric.endswith("_ms") else 100
    # Few digits keep a scorecard within 80 columns, but a small positive end must not read as 0.
    shown = max(places(max(-low, high) * scale, 2), places(low * scale, 1) if low > 0 and scale == 1 else 0, 0)
    return f"{low * scale:z.{shown}f}..{high * scale:z.{shown}f}"
