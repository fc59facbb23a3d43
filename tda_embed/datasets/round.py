"""Unit spheres and their quotients by the antipodal map. The parameters are unit vectors."""

from functools import cached_property
from math import gamma, pi

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from tda_embed.arrays import Floats
from tda_embed.datasets.shape import Sampling, Shape, draw


class _Sphere(Shape):
    @property
    def points(self) -> Floats:
        return self.parameters

    def distances_from(self, rows: slice) -> Floats:
        return _angles(self.parameters[rows], self.parameters)

    def _largest_gap(self) -> float:
        return _widest_empty_cap(self.parameters)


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

    def _largest_gap(self) -> float:
        return min(pi / 2, _widest_empty_cap(np.vstack([self.parameters, -self.parameters])))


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
