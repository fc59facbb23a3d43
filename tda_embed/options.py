"""Checks on the numbers that users pass, with messages that name the option."""

from collections.abc import Sequence
from math import inf, isqrt
from numbers import Integral, Real
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.errors import InputError

Value = TypeVar("Value")

Kind = Literal["geodesic", "euclidean", "points"]

MAX_DEGREE = 12
MAX_PRIME = 2**31 - 1
# Lengths get squared, and must neither overflow nor vanish.
SHORTEST, LONGEST = 1e-100, 1e100


def length(name: str, value: object, *, zero: bool = True, infinite: bool = False) -> float:
    """A length, which may be 0 or infinite only where that is allowed."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if SHORTEST <= number <= LONGEST or (zero and number == 0) or (infinite and number == inf):
            return number
    allowed = ("0 or " if zero else "") + "a positive number" + (" or inf" if infinite else "")
    raise InputError(f"{name} must be {allowed} (from {SHORTEST:g} to {LONGEST:g}), not {value!r}.")


def positive(name: str, value: object, most: float = inf) -> float | None:
    """An optional number in (0, most]."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= most:
        limit = "" if most == inf else f" of at most {most:g}"
        raise InputError(f"{name} must be a positive number{limit}, not {value!r}.")
    return float(value)


def fraction(name: str, value: object) -> float:
    if isinstance(value, Real) and 0 <= float(value) < 1:
        return float(value)
    raise InputError(f"{name} must be at least 0 and less than 1, not {value!r}.")


def whole_number(name: str, value: object, least: int, most: float = inf) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    span = f"of at least {least}" if most == inf else f"from {least} to {most}"
    raise InputError(f"{name} must be a whole number {span}, not {value!r}.")


def degree(value: object) -> int:
    return whole_number("max_degree", value, 0, MAX_DEGREE)


def characteristic(value: object) -> int:
    """A prime, or 0 for the reals."""
    number = whole_number("field", value, 0, MAX_PRIME)
    if number == 1 or any(number % divisor == 0 for divisor in range(2, isqrt(number) + 1)):
        raise InputError(f"field must be a prime, or 0 for the reals, not {number}.")
    return number


def make_float64(record: object) -> None:
    """Convert the numbers of a frozen dataclass. Arithmetic with a float32 would be done in float32."""
    for name, value in vars(record).items():
        if isinstance(value, Real):
            object.__setattr__(record, name, int(value) if isinstance(value, Integral) else float(value))


def choice(name: str, value: Value, allowed: Sequence[object]) -> Value:
    if not any(value is each or (isinstance(value, str) and value == each) for each in allowed):
        raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")
    return value


def indices(landmarks: ArrayLike, size: int) -> Integers:
    """A read-only copy of the landmarks, with each index in range and none twice."""
    try:
        given = np.array(landmarks)
    except ValueError:
        given = np.array([])
    if given.ndim != 1 or given.size == 0 or given.dtype.kind not in "iu":
        raise InputError("landmarks must be a count, or a list of indices into the input.")
    if given.min() < 0 or given.max() >= size:
        outside = given[(given < 0) | (given >= size)][0]
        raise InputError(f"Landmark {outside} is not one of the {size} points, which count from 0.")
    if len(np.unique(given)) < len(given):
        raise InputError("landmarks lists a point twice.")
    return read_only(given)


def coordinates(rows: ArrayLike | None, count: int) -> Floats | None:
    """A read-only copy of the landmarks' coordinates, in float64."""
    if rows is None:
        return None
    points = np.array(rows, np.float64)
    if points.ndim != 2 or len(points) != count or not np.isfinite(points).all():
        raise InputError("The coordinates must hold one row of finite numbers per landmark.")
    return read_only(points)
