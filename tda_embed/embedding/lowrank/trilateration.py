"""Exact coordinates for Euclidean distances, by pivoted Cholesky on the Gram matrix about point 0.

LAPACK's `dpstrf` needs that matrix whole, which is more than a solve's memory budget. Here only the
pivots' rows are formed.
"""

import numpy as np

from tda_embed.arrays import Floats

ROUNDING_PIVOT = 1e-14  # of the largest squared distance: a smaller pivot is rounding error
# A negative residual shows error in the distances. A pivot must be this many times as large to be trusted.
PIVOT_OVER_ERROR = 4


def trilaterate(distances: Floats, dimension: int) -> Floats:
    """Coordinates along at most `dimension` axes, in O(n) work for each pair of axes."""
    from_origin = distances[0] ** 2
    residual, axes = from_origin.copy(), np.zeros((min(dimension, len(distances) - 1), len(distances)))
    noise = ROUNDING_PIVOT * from_origin.max()
    for count, axis in enumerate(axes):
        pivot = residual.argmax()
        if not residual[pivot] > max(noise, -PIVOT_OVER_ERROR * residual.min()):
            return axes[: max(count, 1)].T
        products = (from_origin + from_origin[pivot] - distances[pivot] ** 2) / 2
        axis[:] = (products - axes[:count, pivot] @ axes[:count]) / np.sqrt(residual[pivot])
        residual -= axis**2
    return axes.T
