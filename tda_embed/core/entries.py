"""All that the core sees of the input, and how well some landmarks cover it."""

from math import inf
from typing import Protocol

import numpy as np
import scipy

from tda_embed.arrays import Floats, Integers
from tda_embed.options import Kind
from tda_embed.runtime.progress import tracked
from tda_embed.runtime.workers import in_threads

_STEPS_AT_A_TIME = 10**7  # so that every core has work, and Ctrl-C is heard


class Entries(Protocol):
    """Measured distances between `size` points. The readers are trusted to supply them.

    Attributes:
        kind: Whether they are measured along the shape, in straight lines, or between given coordinates.
        rounding: The most by which rounding has moved an entry or, for points, a point.
        cutoff: An infinite entry says only that the distance is at least this.
        approximate: They are paths through a graph, which only stand in for geodesics.
        points: The coordinates, when the kind is "points".
    """

    size: int
    kind: Kind
    rounding: float
    cutoff: float
    approximate: bool
    points: Floats | None

    def row(self, index: int) -> Floats:
        """The entries from one point to all."""

    def among(self, indices: Integers) -> Floats:
        """The symmetric matrix of the entries among some points."""


def farthest_entry(sample: Entries, landmarks: Integers) -> float | None:
    """The largest entry from a point to its nearest landmark. None if the landmarks are all the points."""
    if len(landmarks) == sample.size:
        return None
    if sample.points is not None:
        tree = scipy.spatial.KDTree(sample.points[landmarks])
        parts = np.array_split(sample.points, 1 + sample.points.size * len(landmarks) // _STEPS_AT_A_TIME)
        return max(float(distances.max(initial=0)) for distances, _ in in_threads(tree.query, parts))
    nearest = np.full(sample.size, inf)
    for landmark in tracked(landmarks.tolist(), "Measuring the landmarks' cover", len(landmarks)):
        np.minimum(nearest, sample.row(landmark), out=nearest)
    return float(nearest.max())
