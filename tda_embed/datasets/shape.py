"""A sample together with the truth about the shape that it came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import InputError

Sampling = Literal["random", "even"]

_CANDIDATES_PER_EVEN_POINT = 30


@dataclass(frozen=True, eq=False, repr=False)
class Shape(ABC):
    """Points of a known shape. What is costly is computed on first use.

    Attributes:
        parameters: Where the points are, in the shape's own terms: angles, lengths or unit vectors.
        reach: The reach of the shape as `points` places it, rounded down if it has no closed form.
        betti: Over Z/2, from degree 0 to degree 2 or to the dimension, whichever is higher.
        dimension: Of the shape itself.
        volume: Its length, area or volume.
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
        """Some rows of `distances`."""

    @abstractmethod
    def _largest_gap(self) -> float: ...

    @cached_property
    def distances(self) -> Floats:
        """The geodesic matrix."""
        size = len(self.parameters)
        matrix = np.empty((size, size))
        for start in range(0, size, 256):
            matrix[start : start + 256] = self.distances_from(slice(start, start + 256))
        return matrix

    @cached_property
    def covering_radius(self) -> float:
        """The greatest geodesic distance from a point of the shape to the sample, rounded up."""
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
        chosen.append(index := int(gaps.argmax()))
        np.minimum(gaps, pool.distances_from(slice(index, index + 1))[0], out=gaps)
    return replace(pool, parameters=pool.parameters[chosen])
