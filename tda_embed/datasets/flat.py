"""Flat shapes: a box whose sides are free or glued. The parameters are lengths along the box."""

from abc import abstractmethod
from functools import cached_property, partial, reduce
from math import comb, inf, pi
from typing import ClassVar

import numpy as np
from scipy.spatial import KDTree, Voronoi
from scipy.spatial.distance import cdist

from tda_embed import options
from tda_embed.arrays import Floats
from tda_embed.datasets.cover import Chart
from tda_embed.datasets.shape import Sampling, Shape, draw

_NEIGHBOURING_TILES = [(across, up) for across in (-1, 0, 1) for up in (-1, 0, 1)]


class _Segment(Shape):
    @property
    def points(self) -> Floats:
        return self.parameters

    def distances_from(self, rows: slice) -> Floats:
        return np.abs(self.parameters[rows] - self.parameters.T)

    def _chart(self) -> Chart:
        return Chart((1.0,))

    def _largest_gap(self) -> float:
        stops = np.sort(self.parameters[:, 0])
        return float(max(stops[0], 1 - stops[-1], np.diff(stops).max(initial=0) / 2))


class _Rectangle(Shape):
    sides: ClassVar[tuple[float, float]]

    @abstractmethod
    def _tile(self, across: int, up: int) -> Floats:
        """The copy of the sample in a neighbouring tile: glued on, or mirrored in a free side."""

    def _chart(self) -> Chart:
        return Chart(self.sides)

    def _largest_gap(self) -> float:
        if self.dimension != 2:
            return super()._largest_gap()
        copies = np.vstack([self._tile(*tile) for tile in _NEIGHBOURING_TILES])
        corners = np.clip(Voronoi(copies).vertices, 0, self.sides)
        return float(KDTree(copies).query(corners)[0].max())

    def _wrapped(self, rows: slice, axis: int, sign: int = 1) -> Floats:
        """Along an axis that is a circle of length 2π."""
        apart = np.abs(self.parameters[rows, axis, None] - sign * self.parameters[:, axis]) % (2 * pi)
        return np.minimum(apart, 2 * pi - apart)


class _Torus(_Rectangle):
    sides = (2 * pi, 2 * pi)

    @cached_property
    def points(self) -> Floats:
        return np.column_stack([wave(angle) for angle in self.parameters.T for wave in (np.cos, np.sin)])

    def distances_from(self, rows: slice) -> Floats:
        axes = range(self.parameters.shape[1])
        return np.asarray(reduce(np.hypot, (self._wrapped(rows, axis) for axis in axes)))

    def _chart(self) -> Chart:
        return Chart((2 * pi,) * self.dimension)

    def _tile(self, across: int, up: int) -> Floats:
        return np.asarray(self.parameters + np.multiply(self.sides, (across, up)))


class _KleinBottle(_Rectangle):
    """(u + π√5, v) is glued to (u, −v), and (u, v + 2π) to (u, v)."""

    sides = (pi * 5**0.5, 2 * pi)

    @cached_property
    def points(self) -> Floats:
        turn, v = np.exp(1j * self.parameters[:, 0] / 5**0.5), self.parameters[:, 1]
        waves = np.column_stack([turn**2, turn**2 * np.cos(v) / 2, turn * np.sin(v)])
        return np.column_stack([waves.real, waves.imag, 3**0.5 / 2 * np.cos(v)])

    def distances_from(self, rows: slice) -> Floats:
        along = np.abs(self.parameters[rows, :1] - self.parameters[:, 0])
        through_the_twist = np.hypot(self.sides[0] - along, self._wrapped(rows, 1, sign=-1))
        return np.asarray(np.minimum(np.hypot(along, self._wrapped(rows, 1)), through_the_twist))

    def _tile(self, across: int, up: int) -> Floats:
        u, v = self.parameters.T
        return np.column_stack([u + across * self.sides[0], (2 * pi - v if across else v) + up * 2 * pi])


def _spiral_length(turn: Floats | float) -> Floats:
    return np.asarray((turn * np.hypot(1, turn) + np.arcsinh(turn)) / 2)


class _SwissRoll(_Rectangle):
    sides = (float(_spiral_length(4.5 * pi) - _spiral_length(1.5 * pi)), 21.0)

    @cached_property
    def points(self) -> Floats:
        from scipy.optimize import newton

        length = self.parameters[:, 0] + _spiral_length(1.5 * pi)
        turn = newton(lambda turn: _spiral_length(turn) - length, np.sqrt(2 * length), partial(np.hypot, 1))
        return np.column_stack([turn * np.cos(turn), self.parameters[:, 1], turn * np.sin(turn)])

    def distances_from(self, rows: slice) -> Floats:
        return np.asarray(cdist(self.parameters[rows], self.parameters))

    def _tile(self, across: int, up: int) -> Floats:
        step = np.array([across, up])
        return np.where(step == 0, self.parameters, (step + 1) * self.sides - self.parameters)


def segment(size: int, sampling: Sampling = "random", random_state: int = 0) -> Shape:
    """Sample the unit interval: the simplest shape, with one piece and no holes.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for equal steps from end to end.
        random_state: The seed of the random choices.

    Example:
        >>> import tda_embed as te
        >>> te.datasets.segment(5, "even").distances[0].tolist()
        [0.0, 0.25, 0.5, 0.75, 1.0]
    """

    def uniform(generator: np.random.Generator, count: int) -> Shape:
        return _Segment(generator.random((count, 1)), inf, (1, 0, 0), 1, 1.0)

    return draw(uniform, size, sampling, random_state, lambda: np.linspace(0, 1, size)[:, None])


def flat_torus(size: int, sampling: Sampling = "random", random_state: int = 0, dimension: int = 2) -> Shape:
    """Sample a torus: the pairs of two angles, with two independent loops and one cavity.

    It is the product of two unit circles, in four dimensions, and so has none of a doughnut's stretching. The
    parameters are the two angles.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for well-spread ones: a grid, if
            `size` is a square, or in general a power with the exponent `dimension`.
        random_state: The seed of the random choices.
        dimension: The number of angles. Each adds a loop, and two coordinates.

    Example:
        >>> import tda_embed as te
        >>> torus = te.datasets.flat_torus(100, "even")
        >>> torus.points.shape, torus.betti
        ((100, 4), (1, 2, 1))
    """
    dimension = options.whole_number("dimension", dimension, 1)
    side = round(max(size, 1) ** (1 / dimension))
    betti = tuple(comb(dimension, degree) for degree in range(max(dimension, 2) + 1))

    def uniform(generator: np.random.Generator, count: int) -> Shape:
        return _Torus(
            generator.random((count, dimension)) * (2 * pi), 1.0, betti, dimension, (2 * pi) ** dimension
        )

    def grid() -> Floats:
        return np.asarray(np.indices((side,) * dimension).reshape(dimension, -1).T * (2 * pi / side))

    return draw(uniform, size, sampling, random_state, grid if side**dimension == size else None)


def klein_bottle(size: int, sampling: Sampling = "random", random_state: int = 0) -> Shape:
    """Sample a flat Klein bottle: a rectangle glued like a torus, but with a flip.

    Over Z/2 it has the torus's Betti numbers, so it tests whether a method can tell the two apart. Its points
    are in seven dimensions. Its reach of 1 was found numerically, and is stated as 0.99.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for well-spread ones.
        random_state: The seed of the random choices.

    Example:
        >>> import tda_embed as te
        >>> bottle = te.datasets.klein_bottle(100)
        >>> bottle.points.shape, bottle.betti
        ((100, 7), (1, 2, 1))
    """
    return draw(partial(_scatter, _KleinBottle, 0.99, (1, 2, 1)), size, sampling, random_state)


def swiss_roll(size: int, sampling: Sampling = "random", random_state: int = 0) -> Shape:
    """Sample a rolled-up rectangle, whose distances along the sheet are those of a flat one.

    The points are (t cos t, h, t sin t) for t in [1.5π, 4.5π] and h in [0, 21]. The parameters are their
    positions on the unrolled sheet.

    Args:
        size: The number of points.
        sampling: "random" for points uniform on the unrolled sheet, or "even" for well-spread ones.
        random_state: The seed of the random choices.

    Example:
        >>> import tda_embed as te
        >>> roll = te.datasets.swiss_roll(100)
        >>> roll.points.shape, te.embed(roll.distances).dimension
        ((100, 3), 2)
    """
    return draw(partial(_scatter, _SwissRoll, 3.0, (1, 0, 0)), size, sampling, random_state)


def _scatter(
    surface: type[_Rectangle],
    reach: float,
    betti: tuple[int, ...],
    generator: np.random.Generator,
    count: int,
) -> Shape:
    width, height = surface.sides
    return surface(generator.random((count, 2)) * (width, height), reach, betti, 2, width * height)
