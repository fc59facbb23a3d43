"""Unit spheres and the projective spaces, which are their quotients. The parameters are unit vectors."""

from functools import cached_property
from math import gamma, pi

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from tda_embed.arrays import Floats
from tda_embed.datasets.cover import Chart
from tda_embed.datasets.shape import Sampling, Shape, draw

_HULL_UP_TO = 3  # dimensions: beyond, a convex hull has too many faces


class _Sphere(Shape):
    @property
    def points(self) -> Floats:
        return self.parameters

    def distances_from(self, rows: slice) -> Floats:
        return _angles(self.parameters[rows], self.parameters)

    def _chart(self) -> Chart:
        return _polar_chart((pi,) * (self.dimension - 1) + (2 * pi,))

    def _largest_gap(self) -> float:
        return _widest_empty_cap(self.parameters) if self.dimension <= _HULL_UP_TO else super()._largest_gap()


class _ProjectiveSpace(Shape):
    @cached_property
    def points(self) -> Floats:
        """The Veronese embedding."""
        first, second = np.triu_indices(self.dimension + 1)
        weights = np.where(first == second, 0.5**0.5, 1)
        products: Floats = weights * self.parameters[:, first] * self.parameters[:, second]
        return products

    def distances_from(self, rows: slice) -> Floats:
        angles = _angles(self.parameters[rows], self.parameters)
        return np.where(angles < pi / 2, angles, pi - angles)

    def _chart(self) -> Chart:
        return _polar_chart((pi,) * self.dimension)

    def _largest_gap(self) -> float:
        if self.dimension > _HULL_UP_TO:
            return super()._largest_gap()
        return min(pi / 2, _widest_empty_cap(np.vstack([self.parameters, -self.parameters])))


class _ComplexProjectivePlane(Shape):
    """The parameters are the real parts of three complex numbers, and then their imaginary parts."""

    @cached_property
    def _vectors(self) -> NDArray[np.complex128]:
        return np.asarray(self.parameters[:, :3] + 1j * self.parameters[:, 3:])

    @cached_property
    def points(self) -> Floats:
        """The matrix that projects onto the line, over √2."""
        mixed = self._vectors * np.roll(self._vectors, 1, axis=1).conj()
        return np.hstack([np.abs(self._vectors) ** 2 * 0.5**0.5, mixed.real, mixed.imag])

    def distances_from(self, rows: slice) -> Floats:
        cosines = np.abs(self._vectors[rows] @ self._vectors.conj().T)
        return np.asarray(np.arctan2(cdist(self.points[rows], self.points), cosines))

    def _chart(self) -> Chart:
        """Two angles for the three moduli, and two phases."""
        moduli = _polar_chart((pi / 2, pi / 2))

        def parameters(places: Floats) -> Floats:
            vectors = moduli.parameters(places[:, :2]) * np.exp(1j * np.pad(places[:, 2:], ((0, 0), (1, 0))))
            return np.hstack([vectors.real, vectors.imag])

        def stretches(centres: Floats, halves: Floats) -> Floats:
            largest = moduli.parameters(centres[:, :2])[:, 1:] + halves[:, :2].sum(axis=1, keepdims=True)
            return np.hstack([moduli.stretches(centres[:, :2], halves[:, :2]), np.minimum(largest, 1)])

        return Chart((*moduli.sides, 2 * pi, 2 * pi), parameters, stretches)


def circle(size: int, sampling: Sampling = "random", random_state: int = 0) -> Shape:
    """Sample the unit circle, which has one loop. Distances are lengths of arcs.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for a regular polygon.
        random_state: The seed of the random choices.

    Example:
        >>> import tda_embed as te
        >>> square = te.datasets.circle(4, "even")
        >>> square.distances[0].round(2).tolist(), square.betti
        ([0.0, 1.57, 3.14, 1.57], (1, 1, 0))
    """
    return sphere(size, sampling, random_state, dimension=1)


def sphere(size: int, sampling: Sampling = "random", random_state: int = 0, dimension: int = 2) -> Shape:
    """Sample the unit sphere, which has one cavity and no loops. Distances run along great circles.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for well-spread ones.
        random_state: The seed of the random choices.
        dimension: Of the sphere itself: 2 is the surface of a ball. Its points have one more coordinate.

    Example:
        >>> import tda_embed as te
        >>> sphere = te.datasets.sphere(100)
        >>> sphere.points.shape, sphere.betti
        ((100, 3), (1, 0, 1))
    """
    betti = tuple(int(degree in (0, dimension)) for degree in range(max(dimension, 2) + 1))

    def uniform(generator: np.random.Generator, count: int) -> Shape:
        return _Sphere(_directions(generator, count, dimension), 1.0, betti, dimension, _area(dimension))

    def polygon() -> Floats:
        angles = 2 * pi * np.arange(size) / size
        return np.column_stack([np.cos(angles), np.sin(angles)])

    return draw(uniform, size, sampling, random_state, polygon if dimension == 1 else None)


def projective_plane(size: int, sampling: Sampling = "random", random_state: int = 0) -> Shape:
    """Sample RP²: the directions of a rod whose two ends look alike.

    Distances are angles between rods, at most π/2. It has reach 1/2, and needs four dimensions or more.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform directions, or "even" for well-spread ones.
        random_state: The seed of the random choices.

    Example:
        No two rods differ by more than a right angle.

        >>> import tda_embed as te
        >>> rods = te.datasets.projective_plane(100, "even")
        >>> rods.betti
        (1, 1, 1)
        >>> round(float(rods.distances.max()), 2)
        1.57
    """
    return projective_space(size, sampling, random_state, dimension=2)


def projective_space(
    size: int, sampling: Sampling = "random", random_state: int = 0, dimension: int = 3
) -> Shape:
    """Sample real projective space: a sphere whose opposite points count as one.

    In dimension 3 it is SO(3), the rotations of a rigid body. The parameters are then unit quaternions, and a
    distance is half the angle of the rotation from one to the other.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for well-spread ones.
        random_state: The seed of the random choices.
        dimension: Of the space itself.

    Example:
        >>> import tda_embed as te
        >>> rotations = te.datasets.projective_space(100)
        >>> rotations.parameters.shape, rotations.betti
        ((100, 4), (1, 1, 1, 1))
    """
    betti = tuple(int(degree <= dimension) for degree in range(max(dimension, 2) + 1))

    def uniform(generator: np.random.Generator, count: int) -> Shape:
        directions = _directions(generator, count, dimension)
        return _ProjectiveSpace(directions, 0.5, betti, dimension, _area(dimension) / 2)

    return draw(uniform, size, sampling, random_state)


def complex_projective_plane(size: int, sampling: Sampling = "random", random_state: int = 0) -> Shape:
    """Sample CP²: the pure states of a quantum system with three levels. It has four dimensions.

    Its class of degree 2 has a square that is not zero, which tells it from a 2-sphere and a 4-sphere joined
    at a point. Distances are angles between complex lines, at most π/2, and the reach is 1/2.

    Args:
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for well-spread ones.
        random_state: The seed of the random choices.

    Example:
        >>> import tda_embed as te
        >>> states = te.datasets.complex_projective_plane(100)
        >>> states.points.shape, states.betti
        ((100, 9), (1, 0, 1, 0, 1))
    """

    def uniform(generator: np.random.Generator, count: int) -> Shape:
        return _ComplexProjectivePlane(_directions(generator, count, 5), 0.5, (1, 0, 1, 0, 1), 4, pi**2 / 2)

    return draw(uniform, size, sampling, random_state)


def _polar_chart(sides: tuple[float, ...]) -> Chart:
    """Spherical coordinates: each angle turns on a circle of radius the product of the earlier sines."""

    def running_products(sines: Floats) -> Floats:
        return np.asarray(np.pad(sines, ((0, 0), (1, 0)), constant_values=1).cumprod(axis=1))

    def parameters(angles: Floats) -> Floats:
        cosines: Floats = np.pad(np.cos(angles), ((0, 0), (0, 1)), constant_values=1)
        return running_products(np.sin(angles)) * cosines

    def stretches(centres: Floats, halves: Floats) -> Floats:
        return running_products(np.minimum(np.sin(centres) + halves, 1))[:, :-1]

    return Chart(sides, parameters, stretches)


def _directions(generator: np.random.Generator, count: int, dimension: int) -> Floats:
    vectors = generator.normal(size=(count, dimension + 1))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def _area(dimension: int) -> float:
    return float(2 * pi ** ((dimension + 1) / 2) / gamma((dimension + 1) / 2))


def _angles(some: Floats, others: Floats) -> Floats:
    # arccos of the inner product would lose half the digits near 0 and π.
    return np.asarray(2 * np.arctan2(cdist(some, others), cdist(some, -others)))


def _widest_empty_cap(vectors: Floats) -> float:
    """Each face of the hull cuts off an empty cap. A sample inside a hemisphere gets the bound π."""
    if np.linalg.matrix_rank(vectors - vectors[0]) < vectors.shape[1]:
        return pi
    hull = ConvexHull(vectors)
    if hull.equations[:, -1].max() >= 0:
        return pi
    face = hull.equations[:, -1].argmax()
    return float(_angles(hull.equations[[face], :-1], vectors[hull.simplices[face]]).max())
