"""Printing a limit so that it stays true when it is typed back in: exactly, or rounded to the safe side."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from math import inf


def exactly(value: float) -> str:
    """The shortest text that reads back as this very number."""
    return repr(float(value)).removesuffix(".0")


def rounded_down(value: float, digits: int = 3) -> float:
    return _rounded(value, digits, ROUND_FLOOR)


def rounded_up(value: float, digits: int = 3) -> float:
    return _rounded(value, digits, ROUND_CEILING)


def _rounded(value: float, digits: int, direction: str) -> float:
    if not 0 < value < inf:
        return max(value, 0.0)
    return float(Context(digits, direction).create_decimal(exactly(value)))
