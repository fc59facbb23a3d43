"""Checks on the options of `embed`, and the choice of ε and C₂ when they are not given."""

from math import inf, isqrt
from numbers import Integral, Real
from typing import Any

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.constants import epsilon_for, largest_c2
from tda_embed.embedding.graphs import spanning_tree
from tda_embed.errors import InputError

DEFAULT_C2 = 0.5  # spheres, flat tori and projective spaces allow 2/π
_PAST_TIES = 1 + 1e-6


def positive(name: str, value: Any, most: float = inf) -> float | None:
    """An optional number in (0, most]."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= most:
        limit = "" if most == inf else f" of at most {most:g}"
        raise InputError(f"{name} must be a positive number{limit}, not {value!r}.")
    return float(value)


def whole(name: str, value: Any, least: int) -> int:
    """A whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def choose_epsilon(
    distances: Floats, diameter: float, reach: float | None, distortion: float | None
) -> float:
    """From the reach if there is one. Else so that most points have max(10, √n) near neighbours."""
    if reach is not None:
        wanted = reach if distortion is None else epsilon_for(distortion, reach)
        return min(wanted, diameter * _PAST_TIES or 1.0)
    count, radii = max(10, isqrt(len(distances))), []
    for row in distances[:: -(-len(distances) // 500)]:
        others = np.sort(row[(row > 0) & np.isfinite(row)])
        if len(others):
            radii.append(others[min(count, max(2, len(others) // 3), len(others)) - 1])
    if not radii:
        return diameter * _PAST_TIES or 1.0
    radius = float(np.quantile(radii, 0.75, method="higher"))
    # A curve would come apart at its widest gap. A far longer link leads to an outlier, and is ignored.
    links = distances[spanning_tree(distances)]
    return max(radius, 1.5 * float(links.max(where=links < 1.5 * radius, initial=0))) * _PAST_TIES


def choose_c2(diameter: float, reach: float | None) -> float:
    """The largest value that Lemma A.2 allows, if there is a reach."""
    return DEFAULT_C2 if reach is None else largest_c2(reach, diameter)
