"""Linear independence over any field, by the same reduction that gives the bars."""

from math import inf

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.core.ranks.reduction import LARGEST_COEFFICIENT, reduce
from tda_embed.runtime.budget import Budget


def independent_rows(vectors: Integers, field: int) -> Integers:
    """The rows of a small dense matrix that are not combinations of earlier rows."""
    count, width = vectors.shape
    vectors = vectors % field if field else vectors
    row, column = np.nonzero(vectors)
    too_large = np.abs(vectors).max(initial=0) > LARGEST_COEFFICIENT
    values = vectors[row, column].astype(object if too_large else np.int32)
    starts = np.searchsorted(row, np.arange(count + 1))
    matrix = (starts, column.astype(np.int32), values, np.zeros(width))
    return np.flatnonzero(reduce(matrix, np.arange(count), field, Budget(inf)).pivots >= 0)
