"""A sample together with the truth about the shape that it came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from tda_embed.arrays import Floats
from tda_embed.datasets.cover import Chart, largest_gap
from tda_embed.errors import InputError
from tda_embed.runtime.workers import THREADS, in_threads

Sampling = Literal["random", "even"]

_CANDIDATES_PER_EVEN_POINT = 30  # more would spread the points more evenly, and take longer
_SHORT_CHORD = 0.65  # in reaches: its arc is under 2% longer
_ROWS_PER_BLOCK = 256  # keeps the temporary arrays small beside the matrix


@dataclass(frozen=True, eq=False, repr=False)
class Shape(ABC):
    """A sample of a known shape, with the true answers to test a method against.

    The functions of `tda_embed.datasets` return one. Besides the arguments, which are attributes too, it has
    `points`, `distances` and `covering_radius`, each computed on first use.

    Args:
        parameters: Where the points are, in the shape's own terms: angles, lengths or unit vectors.
        reach: The radius of the largest ball that can touch the shape anywhere without cutting it, as
            `points` places it. Rounded down if it has no closed form.
        betti: The numbers of pieces, loops, cavities and so on, over Z/2. They run from degree 0 to degree 2
            or to the dimension, whichever is higher.
        dimension: Of the shape itself.
        volume: Its length, area or volume.

    Example:
        A shape knows the hypotheses that a certificate needs, and what it should find.

        >>> import tda_embed as te
        >>> shape = te.datasets.circle(60, "even")
        >>> result = te.certify(shape.distances, reach=shape.reach, covering_radius=shape.covering_radius)
        >>> result.betti == shape.betti
        True
    """

    parameters: Floats
    reach: float
    betti: tuple[int, ...]
    dimension: int
    volume: float

    @property
    @abstractmethod
    def points(self) -> Floats:
        """Euclidean coordinates that keep the lengths of curves."""

    @abstractmethod
    def distances_from(self, rows: slice) -> Floats:
        """Some rows of `distances`, without computing the whole matrix.

        Args:
            rows: Which points to measure from.

        Example:
            >>> import tda_embed as te
            >>> te.datasets.sphere(100_000).distances_from(slice(0, 2)).shape
            (2, 100000)
        """

    @abstractmethod
    def _chart(self) -> Chart: ...

    def _largest_gap(self) -> float:
        """Shapes of few dimensions replace this bound by the exact value."""
        tree, reach = KDTree(self.points), self.reach

        def gaps_at(parameters: Floats) -> Floats:
            blocks = np.array_split(replace(self, parameters=parameters).points, THREADS)
            gaps = np.concatenate([chords for chords, _ in in_threads(tree.query, blocks)])
            far = np.flatnonzero(gaps > _SHORT_CHORD * reach)
            if reach < np.inf:  # no path is longer than the arc that the reach allows on its chord
                gaps = 2 * reach * np.arcsin(np.minimum(gaps / (2 * reach), 1))
            for start in range(0, len(far), _ROWS_PER_BLOCK):
                rows = far[start : start + _ROWS_PER_BLOCK]
                both = replace(self, parameters=np.vstack([parameters[rows], self.parameters]))
                gaps[rows] = both.distances_from(slice(len(rows)))[:, len(rows) :].min(axis=1)
            return gaps

        return largest_gap(self._chart(), gaps_at)

    @cached_property
    def distances(self) -> Floats:
        """The matrix of geodesic distances: the lengths of the shortest paths within the shape."""
        size = len(self.parameters)
        matrix = np.empty((size, size))
        for start in range(0, size, _ROWS_PER_BLOCK):
            rows = slice(start, start + _ROWS_PER_BLOCK)
            matrix[rows] = self.distances_from(rows)
        return matrix

    @cached_property
    def covering_radius(self) -> float:
        """The greatest geodesic distance from a point of the shape to the sample, rounded up.

        Where it cannot be found exactly, as for products, it is a bound that is at most 3% too large.
        """
        return self._largest_gap() * (1 + 1e-9)

    def __repr__(self) -> str:
        return f"<Shape of {len(self.parameters)} points, reach {self.reach:g}, Betti numbers {self.betti}>"


def draw(
    uniform: Callable[[np.random.Generator, int], Shape],
    size: int,
    sampling: Sampling,
    random_state: int,
    regular: Callable[[], Floats] | None = None,
) -> Shape:
    """A sample. An even one has `regular` parameters if given, else the farthest points of a random one."""
    if sampling not in ("random", "even"):
        raise InputError(f"sampling must be 'random' or 'even', not {sampling!r}.")
    if size < 1:
        raise InputError(f"A sample needs at least one point, not {size}.")
    generator = np.random.default_rng(random_state)
    if sampling == "random":
        return uniform(generator, size)
    if regular is not None:
        return replace(uniform(generator, 1), parameters=regular())
    pool = uniform(generator, _CANDIDATES_PER_EVEN_POINT * size)
    chosen, gaps = [], np.full(len(pool.parameters), np.inf)
    for _ in range(size):
        index = int(gaps.argmax())
        chosen.append(index)
        np.minimum(gaps, pool.distances_from(slice(index, index + 1))[0], out=gaps)
    return replace(pool, parameters=pool.parameters[chosen])
