"""Farthest-point landmarks. Those that cover the sample within r cover the shape within δ + r."""

from collections.abc import Iterable
from math import inf

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.errors import InputError
from tda_embed.input import Sample
from tda_embed.runtime.progress import task


class FarthestPoints:
    """An ordering of the sample, extended on demand at the cost of one row per landmark.

    It starts with `first`. After that, each landmark is the point farthest from the earlier ones.
    """

    def __init__(self, sample: Sample, first: Iterable[int] = (0,)) -> None:
        self.sample = sample
        self._first = [int(index) for index in first]
        self._order: list[int] = []
        self._radii: list[float] = []
        self.gaps = np.full(sample.size, inf)
        self._farthest = 0

    def take(self, count: int) -> Integers:
        """The indices of the first `count` landmarks."""
        self._extend(count)
        return np.array(self._order[:count])

    def radius(self, count: int) -> float | None:
        """The largest entry from another point to the first `count` landmarks. None if there is no other."""
        self._extend(count)
        return self._radii[count - 1] if count < self.sample.size else None

    def absorb(self, row: Floats) -> None:
        """Bring each point's distance to the landmarks up to date with a new landmark's row."""
        np.minimum(self.gaps, row, out=self.gaps)

    def _extend(self, count: int) -> None:
        with task("Choosing landmarks", count - len(self._order)) as advance:
            for place in range(len(self._order), min(count, self.sample.size)):
                index = self._first[place] if place < len(self._first) else self._farthest
                self.absorb(self.sample.row(index))
                self.gaps[index] = -1  # below its duplicates, so that no point is taken twice
                self._farthest = int(self.gaps.argmax())
                self._order.append(index)
                self._radii.append(float(self.gaps[self._farthest]))
                advance()


def checked_indices(landmarks: object, size: int) -> Integers:
    """Landmarks that a user or a file gave as indices."""
    try:
        indices = np.array(landmarks)
    except ValueError:
        indices = np.array([])
    if indices.ndim != 1 or indices.size == 0 or indices.dtype.kind not in "iu":
        raise InputError("landmarks must be a count, or a list of indices into the input.")
    if indices.min() < 0 or indices.max() >= size:
        outside = indices[(indices < 0) | (indices >= size)][0]
        raise InputError(f"Landmark {outside} is not one of the {size} points, which count from 0.")
    if len(np.unique(indices)) < len(indices):
        raise InputError("landmarks lists a point twice.")
    return indices
