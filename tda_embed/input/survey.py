"""One pass over a square matrix, which finds all that validation needs."""

from math import inf
from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats, read_only
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import in_threads

TILE = 128
_TILES_BEFORE_THREADS = 12


class Survey(NamedTuple):
    """Of the entries off the diagonal. `asymmetry` is infinite if there is a NaN."""

    asymmetry: float
    smallest: float
    largest_finite: float
    worst_band: range


def survey(matrix: Floats) -> Survey:
    """The matrix is C-contiguous, float32 or float64. Always read-only, so that each compiles once."""
    matrix = read_only(matrix)

    def band(top: int) -> Floats:
        lanes = np.zeros((3, TILE), matrix.dtype)
        lanes[1] = inf
        _survey_band(matrix, top, np.empty((TILE, TILE + 8), matrix.dtype), lanes)
        return lanes

    tops = range(0, len(matrix), TILE)
    found = np.array(list((in_threads if len(tops) > _TILES_BEFORE_THREADS else map)(band, tops)))
    worst = tops[int(found[:, 0].max(axis=1).argmax())]
    return Survey(
        float(found[:, 0].max()),
        float(found[:, 1].min()),
        float(found[:, 2].max()),
        range(worst, min(worst + TILE, len(matrix))),
    )


@kernel()
def _survey_band(matrix: Floats, top: int, mirror: Floats, lanes: Floats) -> None:
    """Compare a band of rows, right of the diagonal, with its mirror image.

    Each column of a tile keeps its own extremes: unlike one running maximum, that vectorises without
    fastmath, which would lose the NaNs and infinities.
    """
    size = matrix.shape[0]
    height = min(TILE, size - top)
    asymmetry, smallest, largest = lanes[0], lanes[1], lanes[2]
    for left in range(top, size, TILE):
        width = min(TILE, size - left)
        # Four rows at a time, so that each line of the mirror is filled in fewer visits.
        for column in range(0, width, 4):
            last = left + width - 1
            first, second = matrix[left + column, top:], matrix[min(left + column + 1, last), top:]
            third, fourth = (
                matrix[min(left + column + 2, last), top:],
                matrix[min(left + column + 3, last), top:],
            )
            for row in range(height):
                mirror[row, column], mirror[row, column + 1] = first[row], second[row]
                mirror[row, column + 2], mirror[row, column + 3] = third[row], fourth[row]
        for row in range(height):
            skipped = row + 1 if left == top else 0
            forward, backward = matrix[top + row, left + skipped :], mirror[row, skipped:]
            for lane in range(width - skipped):
                there, back = forward[lane], backward[lane]
                gap = 0.0 if there == back else abs(there - back)
                asymmetry[lane] = max(asymmetry[lane], gap if gap == gap else inf)
                smallest[lane] = min(smallest[lane], min(there, back))
                largest[lane] = max(largest[lane], there if there < inf else 0.0)
