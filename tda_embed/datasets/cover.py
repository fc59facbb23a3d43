"""A covering radius in any dimension, by branch and bound over a box of coordinates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tda_embed.arrays import Floats

TOLERANCE = 0.01
_CELLS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class Chart:
    """A map from a box, with one corner at the origin, onto the whole shape.

    Attributes:
        sides: Of the box.
        parameters: From places in the box to the shape's parameters.
        stretches: From the centres and half-widths of cells to the most that each axis is stretched there.
    """

    sides: tuple[float, ...]
    parameters: Callable[[Floats], Floats] = np.asarray
    stretches: Callable[[Floats, Floats], Floats] = lambda centres, _: np.ones_like(centres)


def largest_gap(chart: Chart, gaps_at: Callable[[Floats], Floats]) -> float:
    """A bound on the distance to the sample, within `TOLERANCE` of the largest that `gaps_at` gave.

    No place in a cell is farther from the sample than its centre's gap plus its radius.
    """
    middle, bound = np.array([chart.sides]) / 2, 0.0
    waiting = [(middle, middle)]
    while waiting:
        centres, halves = waiting.pop()
        gaps, reaches = gaps_at(chart.parameters(centres)), halves * chart.stretches(centres, halves)
        bound = max(bound, (1 + TOLERANCE) * float(gaps.max()))
        unsettled = gaps + np.linalg.norm(reaches, axis=1) > bound
        centres, halves, reaches = centres[unsettled], halves[unsettled], reaches[unsettled]
        steps = halves / 2 * np.eye(len(chart.sides))[reaches.argmax(axis=1)]
        centres, halves = np.vstack([centres - steps, centres + steps]), np.tile(halves - steps, (2, 1))
        for start in range(0, len(centres), _CELLS_AT_A_TIME):
            waiting.append(
                (centres[start : start + _CELLS_AT_A_TIME], halves[start : start + _CELLS_AT_A_TIME])
            )
    return bound
