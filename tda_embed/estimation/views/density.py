"""Which points lie in the densely populated parts, and whether the others are a background of clutter."""

from dataclasses import dataclass
from math import log

import numpy as np

from tda_embed.arrays import Booleans
from tda_embed.estimation.views.subsample import MOST_NEIGHBOURS, Subsample

_FEW_NEIGHBOURS = 10
_LEAST_SHARE_OF_CLUTTER = 0.08
_EXTRA_DIMENSION = 0.5  # half way to the next whole number


@dataclass(frozen=True, eq=False)
class Density:
    """The split of a subsample.

    Attributes:
        is_dense: An Epanechnikov kernel finds at least half the median density there.
        clutter_width: How far from the dense parts the clutter extends, or 0 if there is none.
    """

    is_dense: Booleans
    clutter_width: float

    @classmethod
    def of(cls, points: Subsample) -> "Density":
        if len(points) <= MOST_NEIGHBOURS:
            return cls(np.ones(len(points), bool), 0.0)
        # A count of this many neighbours seldom halves by chance.
        near, far = points.distance_to(_FEW_NEIGHBOURS), points.distance_to(MOST_NEIGHBOURS)
        density = (1 - np.minimum(points.distances / np.median(far), 1) ** 2).sum(axis=1)
        dense = density >= np.median(density) / 2
        # The tails of noise hug the dense parts, and a thin stretch of the shape has their dimension.
        gaps = points.distances[~dense][:, dense].min(axis=1)
        apart = np.count_nonzero(gaps > np.median(near[dense])) >= _LEAST_SHARE_OF_CLUTTER * len(points)
        if not apart:
            return cls(dense, 0.0)
        growth = np.log(far / near) + np.finfo(np.float32).eps
        inside, outside = (
            log(MOST_NEIGHBOURS / _FEW_NEIGHBOURS) / np.median(growth[s]) for s in (dense, ~dense)
        )
        is_clutter = outside > inside + _EXTRA_DIMENSION
        return cls(dense, points.unit * float(np.quantile(gaps, 0.9)) if is_clutter else 0.0)
