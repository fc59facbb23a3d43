"""Rounding a limit to a few digits, in the direction that keeps it true when it is typed back in."""

from math import floor, inf, log10


def rounded_down(value: float, digits: int = 3) -> float:
    if not 0 < value < inf:
        return max(value, 0.0)
    exponent = floor(log10(value)) - digits + 1
    return float(f"{floor(value / 10.0**exponent)}e{exponent}")


def rounded_up(value: float, digits: int = 3) -> float:
    lower = rounded_down(value, digits)
    return (
        lower if lower == value else float(f"{lower + 10.0 ** (floor(log10(value)) - digits + 1):.{digits}g}")
    )
