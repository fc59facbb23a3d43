"""Array types, and the guard that keeps a frozen result frozen."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]

Array = TypeVar("Array", bound=NDArray[Any])


def read_only(array: Array) -> Array:
    """A view of the array that refuses writes."""
    view = array.view()
    view.flags.writeable = False
    return view


def largest_finite(entries: NDArray[Any]) -> float:
    """0 if there is none. The plain maximum comes first, as it is quicker and nearly always finite."""
    largest = float(entries.max(initial=0))
    return largest if largest < np.inf else float(entries.max(initial=0, where=entries < np.inf))
