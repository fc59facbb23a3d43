"""Noisy shapes in many dimensions, with their Betti numbers and the radius of each hole and gap.

The five shapes and their noise are those of Damrich, Berens and Kobak, *Persistent homology for
high-dimensional data based on spectral methods*. The other conditions are ours.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi

import numpy as np
from scipy.signal import lfilter
from scipy.spatial import KDTree

from tda_embed.arrays import Floats

Generator = np.random.Generator
Radii = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Shape:
    """`radii` has, for each degree, the radius of each gap or hole. `bearable` is the target's noise."""

    name: str
    radii: Radii
    bearable: float
    draw: Callable[[Generator, int], Floats]

    @property
    def betti(self) -> tuple[int, ...]:
        return (1 + len(self.radii[0]), len(self.radii[1]), len(self.radii[2]))


def on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def on_torus(around: Floats, across: Floats) -> Floats:
    return np.column_stack([(2 + np.cos(across))[:, None] * on_circle(around), np.sin(across)])


def torus_angles(rng: Generator, size: int) -> tuple[Floats, Floats]:
    """Uniform by area."""
    across = rng.uniform(0, 2 * pi, 4 * size)
    return rng.uniform(0, 2 * pi, size), across[rng.uniform(0, 3, 4 * size) < 2 + np.cos(across)][:size]


def circle(rng: Generator, size: int) -> Floats:
    return on_circle(rng.uniform(0, 2 * pi, size))


def linked_circles(rng: Generator, size: int) -> Floats:
    """Each passes through the centre of the other."""
    x, y = circle(rng, size).T
    second = np.arange(size) % 2
    return np.column_stack([x + second, y * (1 - second), y * second])


def eyeglasses(rng: Generator, size: int) -> Floats:
    """Unit arcs centred 3 apart, joined by two straight lines 0.7 apart. Uniform by length."""
    opening = np.arcsin(0.35)
    arc, line = 2 * (pi - opening), 3 - 2 * np.cos(opening)
    along = rng.uniform(0, arc + line, size)
    lens = on_circle(opening + along) - (1.5, 0)
    bridge = np.column_stack([along - arc - line / 2, np.full(size, 0.35)])
    return np.where(along[:, None] < arc, lens, bridge) * rng.choice([-1, 1], (size, 1))


def sphere(rng: Generator, size: int) -> Floats:
    points = rng.normal(size=(size, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def torus(rng: Generator, size: int) -> Floats:
    return on_torus(*torus_angles(rng, size))


SHAPES = {
    shape.name: shape
    for shape in (
        Shape("circle", ((), (1,), ()), 0.35, circle),
        Shape("linked circles", ((0.5,), (1, 1), ()), 0.15, linked_circles),
        Shape("eyeglasses", ((), (1,), ()), 0.07, eyeglasses),
        Shape("sphere", ((), (), (1,)), 0.28, sphere),
        Shape("torus", ((), (1, 1), (1,)), 0.12, torus),
    )
}


def placed(rng: Generator, points: Floats, dimension: int = 50) -> Floats:
    """Isometrically, along random axes."""
    return points @ np.linalg.qr(rng.normal(size=(dimension, points.shape[1])))[0].T


def blurred(rng: Generator, points: Floats, noise: float | Floats) -> Floats:
    return points + noise * rng.normal(size=points.shape)


def benchmark(rng: Generator, shape: Shape, noise: float, dimension: int = 50, size: int = 1000) -> Floats:
    return blurred(rng, placed(rng, shape.draw(rng, size), dimension), noise)


def bent(rng: Generator, shape: Shape, noise: float) -> Floats:
    """Through random waves in 200 dimensions, which keep short distances and flatten long ones."""
    points = shape.draw(rng, 1000)
    phases = points @ rng.normal(size=(points.shape[1], 200)) + rng.uniform(0, 2 * pi, 200)
    return blurred(rng, np.sqrt(2 / 200) * np.cos(phases), noise)


def uneven(rng: Generator, shape: Shape, noise: float) -> Floats:
    """Twenty times as dense on one side as on the other."""
    pool = shape.draw(rng, 40_000)
    side = pool @ rng.normal(size=pool.shape[1])
    chance = 1 + 19 * (side - side.min()) / np.ptp(side)
    return blurred(rng, placed(rng, rng.choice(pool, 2000, replace=False, p=chance / chance.sum())), noise)


def cluttered(rng: Generator, shape: Shape, noise: float) -> Floats:
    """A quarter of the points are uniform in a box around the shape, in its own dimensions."""
    points = shape.draw(rng, 1500)
    clutter = rng.uniform(points.min(axis=0) - 0.5, points.max(axis=0) + 0.5, (500, points.shape[1]))
    return rng.permutation(blurred(rng, placed(rng, np.vstack([points, clutter])), noise))


def unequal_noise(rng: Generator, shape: Shape, noise: float) -> Floats:
    """Its size varies fourfold between coordinates and fourfold between points."""
    factors = 2 ** rng.uniform(-1, 1, (1000, 1)) * 2 ** rng.uniform(-1, 1, 50)
    return blurred(rng, placed(rng, shape.draw(rng, 1000)), noise * factors / np.sqrt(np.mean(factors**2)))


def drifting(rng: Generator, size: int, dimension: int, memory: float) -> Floats:
    """A stationary Gaussian series of unit variance, whose steps have this correlation."""
    shocks = rng.normal(size=(size, dimension))
    shocks[1:] *= np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], shocks, axis=0)


def wandering(rng: Generator, shape: Shape, noise: float) -> Floats:
    """A series of 5,000 small random steps on the shape, with noise that is correlated in time."""
    pool = shape.draw(rng, 5000)
    if shape.name == "linked circles":  # no step leads from one to the other
        halves = [_walk(rng, pool[half::2], 2500) for half in (0, 1)]
        points = np.vstack(halves)
    else:
        points = _walk(rng, pool, 5000)
    return placed(rng, points) + noise * drifting(rng, 5000, 50, 0.8)


def _walk(rng: Generator, pool: Floats, steps: int) -> Floats:
    near, path = KDTree(pool).query(pool, 400)[1], [0]
    for choice in rng.integers(near.shape[1], size=steps - 1):
        path.append(near[path[-1], choice])
    return pool[path]


CONDITIONS = {
    "bent": bent,
    "uneven": uneven,
    "clutter": cluttered,
    "unequal noise": unequal_noise,
    "time series": wandering,
}


def spike_counts(rng: Generator, angles: Floats, neurons: int, peak: float) -> Floats:
    """Poisson counts from von Mises tuning curves. `angles` has a column for a ring, and two for a torus."""
    preferred = rng.uniform(0, 2 * pi, (neurons, angles.shape[1]))
    closeness = (np.cos(angles[:, None] - preferred) - 1).sum(axis=2)
    return rng.poisson(peak * (0.03 + np.exp(2 * closeness))).astype(float)
