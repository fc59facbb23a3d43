"""Generated data as untidy as real data, with the right Betti numbers over Z/2 in degrees 0 to 2."""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi

import numpy as np

from benchmarks.noisy import Generator, Radii
from tda_embed import datasets
from tda_embed.arrays import Floats


@dataclass(frozen=True)
class Family:
    """`fewest` is about the least sample in which a person could see the answer; `feature` is its scale."""

    name: str
    betti: tuple[int, int, int]
    fewest: int
    feature: float
    draw: Callable[[Generator, int], Floats]

    @property
    def radii(self) -> Radii:
        """Every gap and hole is taken to be as small as the finest."""
        return tuple((self.feature,) * count for count in (self.betti[0] - 1, *self.betti[1:]))


def _from(shape: Callable[..., datasets.Shape]) -> Callable[[Generator, int], Floats]:
    return lambda rng, n: shape(n, random_state=int(rng.integers(2**31))).points


_circle, _sphere = _from(datasets.circle), _from(datasets.sphere)


def _ring(tube: float) -> Callable[[Generator, int], Floats]:
    def draw(rng: Generator, n: int) -> Floats:
        u, v = rng.uniform(0, 2 * pi, (2, n))
        return np.column_stack(
            [(1 + tube * np.cos(v)) * np.cos(u), (1 + tube * np.cos(v)) * np.sin(u), tube * np.sin(v)]
        )

    return draw


def _dumbbell(rng: Generator, n: int) -> Floats:
    """A closed curve whose two lobes nearly touch."""
    x, y = _circle(rng, n).T
    return np.column_stack([2 * x, y * (0.25 + 2 * x**2)])


def _waisted_sphere(rng: Generator, n: int) -> Floats:
    points = _sphere(rng, n)
    return points * np.column_stack([*[0.45 + 1.5 * points[:, 2] ** 2] * 2, np.full(n, 2)])


def _annulus(rng: Generator, n: int) -> Floats:
    return _circle(rng, n) * np.sqrt(rng.uniform(0.3, 1, (n, 1)))


def _moebius(rng: Generator, n: int) -> Floats:
    u, v = rng.uniform(0, 2 * pi, n), rng.uniform(-0.3, 0.3, n)
    return np.column_stack(
        [(1 + v * np.cos(u / 2)) * np.cos(u), (1 + v * np.cos(u / 2)) * np.sin(u), v * np.sin(u / 2)]
    )


def _two(first: Callable[..., Floats], second: Callable[..., Floats], shift: float) -> Callable[..., Floats]:
    def draw(rng: Generator, n: int) -> Floats:
        parts = [
            np.pad(p, ((0, 0), (0, 3 - p.shape[1]))) for p in (first(rng, n // 2), second(rng, n - n // 2))
        ]
        return np.vstack([parts[0], parts[1] + (shift, 0, 0)])

    return draw


def _blob(dimension: int) -> Callable[[Generator, int], Floats]:
    return lambda rng, n: rng.normal(size=(n, dimension))


def _cube(dimension: int) -> Callable[[Generator, int], Floats]:
    return lambda rng, n: rng.random((n, dimension))


FAMILIES = [
    Family("circle", (1, 1, 0), 50, 1, _circle),
    Family("sphere", (1, 0, 1), 150, 1, _sphere),
    Family("flat torus", (1, 2, 1), 500, 1, _from(datasets.flat_torus)),
    Family("projective plane", (1, 1, 1), 400, 0.5, _from(datasets.projective_plane)),
    Family("Klein bottle", (1, 2, 1), 600, 1, _from(datasets.klein_bottle)),
    Family("torus", (1, 2, 1), 1000, 0.4, _ring(0.4)),
    Family("thin torus", (1, 2, 1), 2500, 0.2, _ring(0.2)),
    Family("curve with a neck", (1, 1, 0), 300, 0.25, _dumbbell),
    Family("sphere with a neck", (1, 0, 1), 1000, 0.45, _waisted_sphere),
    Family("annulus", (1, 1, 0), 150, 0.5, _annulus),
    Family(
        "cylinder", (1, 1, 0), 200, 1, lambda rng, n: np.column_stack([_circle(rng, n), 2 * rng.random(n)])
    ),
    Family("Möbius band", (1, 1, 0), 150, 0.7, _moebius),
    Family(
        "hemisphere",
        (1, 0, 0),
        100,
        1,
        lambda rng, n: np.abs(p := _sphere(rng, n)) * (0, 0, 1) + p * (1, 1, 0),
    ),
    Family("Swiss roll", (1, 0, 0), 2000, 3, _from(datasets.swiss_roll)),
    Family("figure eight", (1, 2, 0), 150, 1, _two(_circle, _circle, 2)),
    Family("circle and sphere", (2, 1, 1), 400, 1, _two(_circle, _sphere, 4)),
    Family("two blobs", (2, 0, 0), 100, 2, _two(_blob(3), _blob(3), 15)),
    *(Family(f"blob in dimension {d}", (1, 0, 0), 50, 1, _blob(d)) for d in (2, 3, 8)),
    *(Family(f"cube in dimension {d}", (1, 0, 0), 50, 0.5, _cube(d)) for d in (2, 3, 5)),
]
FLAWS = ("clean", "uneven", "noisy", "outliers")


@dataclass(frozen=True)
class Case:
    family: Family
    flaw: str
    points: Floats


def case(number: int, seed: int, most: int = 50_000) -> Case:
    """Every family with every flaw in turn. Sizes are log-uniform from the family's fewest up to `most`."""
    rng = np.random.default_rng([seed, number])
    family, flaw = FAMILIES[number % len(FAMILIES)], FLAWS[number % len(FLAWS)]
    size = int(family.fewest * (max(most, family.fewest) / family.fewest) ** rng.random())
    return Case(family, flaw, flawed(family, flaw, size, rng))


def sparse_case(number: int, seed: int) -> Case:
    """From 50 points up to the family's fewest, where "inconclusive" is often the honest answer."""
    families = [family for family in FAMILIES if family.fewest > 50]
    rng, family = np.random.default_rng([seed, number, 1]), families[number % len(families)]
    return Case(family, "sparse", family.draw(rng, int(50 * (family.fewest / 50) ** rng.random())))


def flawed(family: Family, flaw: str, size: int, rng: Generator) -> Floats:
    if flaw == "uneven":  # five times denser on one side than on the other
        pool = family.draw(rng, 6 * size)
        side = pool @ rng.normal(size=pool.shape[1])
        chance = 1 + 4 * (side - side.min()) / np.ptp(side)
        return pool[rng.choice(len(pool), size, replace=False, p=chance / chance.sum())]
    points = family.draw(rng, size)
    if flaw == "noisy":
        points = points + rng.normal(scale=rng.uniform(0.02, 0.1) * family.feature, size=points.shape)
    if flaw == "outliers":  # up to 1%, anywhere in a box half again as wide as the data
        margin = np.ptp(points, axis=0).max() / 4
        strays = (int(rng.integers(1, 2 + min(size // 100, 40))), points.shape[1])
        points = np.vstack([points, rng.uniform(points.min(0) - margin, points.max(0) + margin, strays)])
    return rng.permutation(points)
