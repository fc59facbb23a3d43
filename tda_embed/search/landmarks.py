"""Farthest-point landmarks. Those that cover the sample within r cover the shape within δ + r."""

from collections.abc import Iterable
from math import inf

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.input import Sample
from tda_embed.runtime.progress import task
from tda_embed.search.buckets import Buckets

_KNOWN_LANDMARKS = 400
_BOXED_FROM = 512  # landmarks: by then, sorting points into boxes costs less than has been spent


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
        self._buckets: Buckets | None = None
        self._known: Floats = np.zeros((0, 0))

    def take(self, count: int) -> Integers:
        """The indices of the first `count` landmarks."""
        self._extend(count)
        return np.array(self._order[:count])

    def radius(self, count: int) -> float | None:
        """The largest entry from another point to the first `count` landmarks. None if there is no other."""
        self._extend(count)
        return self._radii[count - 1] if count < self.sample.size else None

    def entries(self, count: int) -> Floats:
        """A new matrix of the entries among the first `count` landmarks. A small one is read only once."""
        count = min(count, self.sample.size)
        if count > len(self._known):
            matrix = self.sample.among(self.take(count))
            if count > _KNOWN_LANDMARKS:
                return matrix
            self._known = matrix
        return self._known[:count, :count].copy()

    def absorb(self, index: int) -> int:
        """Bring each point's distance to the landmarks up to date with a new one. Returns the farthest."""
        if self.sample.points is None:
            return self.absorb_row(self.sample.row(index))
        if self._buckets is None or len(self._order) == _BOXED_FROM:
            self._buckets = Buckets(self.sample.points, self.gaps, boxed=self._buckets is not None)
        return self._buckets.absorb(index)

    def absorb_row(self, row: Floats) -> int:
        np.minimum(self.gaps, row, out=self.gaps)
        return int(self.gaps.argmax())

    def _extend(self, count: int) -> None:
        if count <= len(self._radii):
            return
        with task("Choosing landmarks", count - len(self._radii)) as advance:
            for place in range(len(self._radii), min(count, self.sample.size)):
                index = self._first[place] if place < len(self._first) else self._farthest
                self.gaps[index] = -1  # below its duplicates, so that no point is taken twice
                self._farthest = self.absorb(index)
                self._order.append(index)
                self._radii.append(float(self.gaps[self._farthest]))
                advance()
