"""Shapes with no hole and no gap, on which any feature is false. They are not those of `calibrate.py`."""

from collections.abc import Callable

import numpy as np

from benchmarks.noisy import Generator, blurred, drifting, on_circle, placed
from tda_embed.arrays import Floats

_MOST_NUMBERS = 2e7


def _in_noise(rng: Generator, points: Floats, dimension: int) -> Floats:
    if dimension > points.shape[1]:
        points = placed(rng, points, dimension)
    return blurred(rng, points, 0.01 * 10 ** rng.random())


def cube(rng: Generator, size: int, dimension: int) -> Floats:
    return rng.random((size, dimension))


def anisotropic_blob(rng: Generator, size: int, dimension: int) -> Floats:
    return rng.normal(size=(size, dimension)) * np.arange(1, dimension + 1) ** -rng.uniform(0.2, 2)


def heavy_tailed_blob(rng: Generator, size: int, dimension: int) -> Floats:
    freedom = rng.uniform(2, 6)
    return rng.normal(size=(size, dimension)) / np.sqrt(rng.chisquare(freedom, (size, 1)) / freedom)


def arc(rng: Generator, size: int, dimension: int) -> Floats:
    """Up to three quarters of a circle."""
    return _in_noise(rng, on_circle(rng.uniform(0, rng.uniform(2, 4.7), size)), dimension)


def tree(rng: Generator, size: int, dimension: int) -> Floats:
    """Five branches of length 1, each at right angles to the rest. In few dimensions, a star."""
    branch, along = rng.integers(5, size=size), rng.random((size, 1))
    if dimension < 5:
        return _in_noise(rng, along * on_circle(2 * np.pi * branch / 5), dimension)
    starts = np.array([[0, 0, 0, 0, 0], [1, 0, 0, 0, 0], [1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 1, 0, 0, 0]])
    return _in_noise(rng, starts[branch] + along * np.eye(5)[branch], dimension)


def touching_clusters(rng: Generator, size: int, dimension: int) -> Floats:
    """Two or three in a row, two to four standard deviations apart."""
    points = rng.normal(size=(size, dimension))
    points[:, 0] += rng.uniform(2, 4) * rng.integers(rng.integers(2, 4), size=size)
    return points


def counts(rng: Generator, size: int, dimension: int) -> Floats:
    """Poisson, with a rate for each column and a depth for each row."""
    return rng.poisson(rng.lognormal(0.5, 1, dimension) * rng.lognormal(0, 0.3, (size, 1))).astype(float)


def time_series(rng: Generator, size: int, dimension: int) -> Floats:
    """A Gaussian blob, visited by a path that forgets where it was after 2 to 100 steps."""
    return drifting(rng, size, dimension, 1 - 0.5 * 50 ** -rng.random())


FAMILIES: list[Callable[[Generator, int, int], Floats]] = [
    cube,
    anisotropic_blob,
    heavy_tailed_blob,
    arc,
    tree,
    touching_clusters,
    counts,
    time_series,
]


def drawn(number: int, seed: int, most: int = 50_000) -> tuple[str, Floats]:
    """The families in turn. Sizes are log-uniform from 50 up, and half the dimensions are below 15."""
    rng, family = np.random.default_rng([seed, number]), FAMILIES[number % len(FAMILIES)]
    size = int(50 * (most / 50) ** rng.random())
    dimension = min(round(2 * 2500 ** rng.random() ** 2), int(_MOST_NUMBERS / size))
    return family.__name__.replace("_", " "), family(rng, size, dimension)
