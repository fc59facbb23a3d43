"""An order of the points in which each block of consecutive ones lies close together."""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.runtime.compiled import kernel


def block_order(entries: Floats, block: int, longest: float) -> Integers:
    """Halve the sample again and again, as a ball tree does. The last point is repeated to fill its block."""
    size = len(entries)
    order = np.minimum(np.arange(size + -size % block), size - 1)
    cuts = np.array([0, len(order) // block])
    while np.diff(cuts).max() > 1:
        order = order[np.argsort(_positions(entries, order, block * cuts, longest))]
        cuts = np.union1d(cuts, (cuts[:-1] + cuts[1:]) // 2)
    return order


@kernel()
def _positions(entries: Floats, order: Integers, cuts: Integers, longest: float) -> Floats:
    """Each point's place on the line between two far points of its part. The parts' ranges do not meet."""
    positions = np.empty(len(order))
    for part in range(len(cuts) - 1):
        points = order[cuts[part] : cuts[part + 1]]
        first = second = points[0]
        for _ in range(2):
            first, widest = second, -1.0
            for point in points:
                if entries[first, point] > widest:
                    second, widest = point, entries[first, point]
        for place, point in enumerate(points):
            near, far = min(entries[first, point] / longest, 1), min(entries[second, point] / longest, 1)
            positions[cuts[part] + place] = 3 * part + near * near - far * far
    return positions
