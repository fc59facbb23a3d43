"""Clean, dense surfaces with features that a few thousand landmarks miss."""

from collections.abc import Callable
from math import pi

import numpy as np

from benchmarks.noisy import Generator
from tda_embed.arrays import Floats

# Rings in a row: each has a radius, and a tube around it.
_EQUAL_HANDLES = [(1.0, 0.13)] * 3
_UNEQUAL_HANDLES = [(2.0, 0.6), (1.1, 0.35), (0.6, 0.2), (0.4, 0.15), (0.27, 0.12)]


def klein_bottle(rng: Generator, size: int) -> Floats:
    """A tube in four dimensions, which narrows to a tenth of its width. Its two angles are uniform."""
    along, around = rng.uniform(0, 2 * pi, (2, size))
    width = 0.1 + 0.9 * np.sin(along / 2) ** 2
    out, up = 2 + width * np.cos(around), width * np.sin(around)
    return np.column_stack(
        [out * np.cos(along), out * np.sin(along), up * np.cos(along / 2), up * np.sin(along / 2)]
    )


def classic_bottle(rng: Generator, size: int) -> Floats:
    """The familiar bottle, whose neck passes its own wall at a distance in a fourth dimension."""
    along, around = rng.uniform(0, 2 * pi, (2, size))
    width, body = 0.55 + 3.5 * (1 - np.cos(along)) / 2, along < pi
    out = width * np.cos(around)
    x = 6 * np.cos(along) * (1 + np.sin(along)) + np.where(body, out * np.cos(along), -out)
    y = 16 * np.sin(along) + np.where(body, out * np.sin(along), 0)
    return np.column_stack([x, y, width * np.sin(around), 3 * np.cos(along)])


def _mesh(handles: list[tuple[float, float]], step: float, rng: Generator) -> Floats:
    """Where the surface crosses the edges of a grid: the vertices that marching cubes would give."""
    radii, tubes = np.array(handles).T
    centres = np.cumsum(2 * radii) - radii
    high = np.array([2 * radii.sum(), radii.max(), 0]) + tubes.max() + 2 * step
    low = -high * [0, 1, 1] - [tubes.max() + 2 * step, 0, 0] - step * rng.random(3)
    x, y, z = np.meshgrid(*map(np.arange, low, high, [step] * 3), indexing="ij", sparse=True)
    depths = [np.hypot(np.hypot(x - c, y) - r, z) - t for c, r, t in zip(centres, radii, tubes, strict=True)]
    level, vertices = np.minimum.reduce(depths), []
    for axis in range(3):
        following = np.roll(level, -1, axis)
        crossed = level * following < 0
        share = (level / (level - following + ~crossed))[crossed]
        vertices.append(np.argwhere(crossed) + share[:, None] * np.eye(3)[axis])
    return low + step * np.vstack(vertices)


def genus_three_mesh(rng: Generator, size: int) -> Floats:
    return _mesh(_EQUAL_HANDLES, (21 / size) ** 0.5, rng)


def genus_five(rng: Generator, size: int) -> Floats:
    """Random points of a much finer mesh. The largest handle is seven times the smallest."""
    fine = _mesh(_UNEQUAL_HANDLES, 0.02, rng)
    return fine[rng.choice(len(fine), size, replace=False)]


# With the size and the Betti numbers.
FAMILIES: dict[str, tuple[Callable[[Generator, int], Floats], int, tuple[int, ...]]] = {
    "Klein bottle with a narrow neck": (klein_bottle, 10_000, (1, 2, 1)),
    "Classic Klein bottle": (classic_bottle, 10_000, (1, 2, 1)),
    "Mesh of genus 3": (genus_three_mesh, 6000, (1, 6, 1)),
    "Genus 5, unequal handles": (genus_five, 50_000, (1, 10, 1)),
}
