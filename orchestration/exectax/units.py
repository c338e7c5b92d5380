"""How shares, money and time read, on the terminal and in the report alike."""

UNKNOWN = "unknown"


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
    return digits - 1 - int(f"{number:.{digits - 1}e}".partition("e")[2])
