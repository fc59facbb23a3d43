"""Random certificates under true hypotheses. None may be wrong, and none may be refuted."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from math import inf, pi
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets
from tda_embed.arrays import Floats
from tda_embed.core.ranks.alpha import AlphaFiltration

Generator = np.random.Generator


@dataclass(frozen=True)
class Truth:
    """A sample with its exact reach and covering radius. `odd` holds the Betti numbers off Z/2."""

    points: Floats
    geodesics: Floats
    reach: float
    delta: float
    betti: tuple[int, ...]
    odd: tuple[int, ...] | None = None


def _dataset(rng: Generator, make: Any, sizes: tuple[int, int], odd: tuple[int, ...] | None = None) -> Truth:
    sampling = "even" if rng.random() < 0.7 else "random"
    shape = make(int(rng.integers(*sizes)), sampling, int(rng.integers(2**31)))
    return Truth(shape.points, shape.distances, shape.reach, shape.covering_radius, shape.betti, odd)


def _arc(rng: Generator) -> Truth:
    """Most of a circle. Its ends face each other at exactly twice the reach."""
    length = rng.uniform(pi, 1.8 * pi)
    angles = np.linspace(0, length, size := int(rng.integers(4, 40)))
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    return Truth(
        points, np.abs(angles[:, None] - angles), np.sin(length / 2), length / (size - 1) / 2, (1, 0, 0)
    )


def _solid_simplex(rng: Generator) -> Truth:
    """Only its corners, which leave a false hole if a radius is a little short."""
    corners = np.eye(size := int(rng.integers(2, 6)))
    return Truth(
        corners, cdist(corners, corners), rng.choice([inf, 1e9, 3, 1.5]), (1 - 1 / size) ** 0.5, (1, 0, 0)
    )


def _two_pieces(rng: Generator) -> Truth:
    """A circle and a sphere, as close as their reach allows."""
    first, second = _dataset(rng, datasets.circle, (5, 16)), _dataset(rng, datasets.sphere, (18, 36))
    points = np.vstack([np.pad(first.points, ((0, 0), (0, 1))), np.add(second.points, (4, 0, 0))])
    together = block_diag(np.ones_like(first.geodesics), np.ones_like(second.geodesics)) > 0
    geodesics = np.where(together, block_diag(first.geodesics, second.geodesics), inf)
    return Truth(points, geodesics, 1, max(first.delta, second.delta), (2, 1, 1))


_SHAPES = [
    (6, lambda rng: _dataset(rng, datasets.circle, (3, 30))),
    (4, lambda rng: _dataset(rng, datasets.sphere, (8, 45))),
    (1, lambda rng: _dataset(rng, datasets.flat_torus, (49, 82))),
    (1, lambda rng: _dataset(rng, datasets.projective_plane, (40, 65), (1, 0, 0))),
    (0.3, lambda rng: _dataset(rng, datasets.klein_bottle, (75, 100), (1, 1, 0))),
    (1, lambda rng: _dataset(rng, datasets.segment, (1, 12))),
    (3, _arc),
    (2, _solid_simplex),
    (1, _two_pieces),
]


_SPHERE_3 = partial(datasets.sphere, dimension=3)
_BEYOND_SURFACES: list[tuple[Any, int, tuple[int, ...] | None]] = [
    (_SPHERE_3, 50, None),
    (partial(datasets.sphere, dimension=4), 110, None),
    (partial(datasets.sphere, dimension=5), 200, None),
    (datasets.projective_space, 250, (1, 0, 0, 1)),
    (datasets.complex_projective_plane, 350, None),
    (partial(datasets.flat_torus, dimension=3), 8**3, None),
    (partial(datasets.flat_torus, dimension=4), 8**4, None),
    (partial(datasets.product, [datasets.circle, datasets.sphere]), 250, None),
    (partial(datasets.product, [datasets.circle, _SPHERE_3]), 500, None),
    (partial(datasets.product, [datasets.sphere, datasets.sphere]), 650, None),
]


@dataclass(frozen=True)
class Saboteur:
    """An embedder that squashes, folds or shakes classical scaling."""

    seed: int

    def embed(self, program: Any) -> Floats:
        rng, points = (
            np.random.default_rng(self.seed),
            te.embed(program.distances, embedder="mds").points.copy(),
        )
        harm = rng.choice([0.03, 0.1, 0.3, 1])
        points *= 1 + harm * rng.uniform(-1, 1, points.shape[1])
        points += (
            harm
            * np.abs(points).max()
            / 4
            * rng.normal(size=points.shape)
            * (rng.random((len(points), 1)) < 0.3)
        )
        if rng.random() < 0.2:
            points[:, 0] = np.abs(points[:, 0])
        return points * 10 ** rng.uniform(-3, 3)


@cache
def _beyond_surfaces(choice: int, random_state: int) -> Truth:
    """Few enough to be made once each. The tori are grids, on which every cell is degenerate."""
    make, size, odd = _BEYOND_SURFACES[choice]
    shape = make(size, "even", random_state)
    return Truth(shape.points, shape.distances, shape.reach, shape.covering_radius, shape.betti, odd)


def large_trial(seed: int) -> tuple[Any, dict[str, Any], tuple[int, ...]]:
    """Likewise for shapes of three to five dimensions, turned, shifted, and with some points repeated."""
    rng = np.random.default_rng(seed)
    truth = _beyond_surfaces(int(rng.integers(len(_BEYOND_SURFACES))), int(rng.integers(2)))
    size, scale = len(truth.points), 10 ** rng.uniform(-9, 9)
    order = rng.permutation(np.append(np.arange(size), rng.integers(size, size=rng.choice([0, 10]))))
    points = np.pad(truth.points[order], ((0, 0), (0, rng.integers(3))))
    points = points @ np.linalg.qr(rng.normal(size=2 * points.shape[1:]))[0] + rng.choice(
        [0, 10 ** rng.uniform(0, 4)]
    )
    kind = (
        "points" if size > 700 else str(rng.choice(["geodesic", "euclidean", "points", "points", "points"]))
    )
    geodesics = truth.geodesics[np.ix_(order, order)] if kind != "points" else np.zeros(0)
    options: dict[str, Any] = {
        "kind": kind,
        "reach": scale * truth.reach,
        "covering_radius": scale * truth.delta * rng.choice([1, rng.uniform(1, 1.2)]),
        "noise": scale * truth.reach * 10 ** rng.uniform(-11, -1.5) * rng.choice([1e-5, 1]),
        "max_degree": int(rng.integers(1, 3 if size > 700 else len(truth.betti))),
        "field": int(rng.choice([2, 2, 3, 0])),
        "max_memory": "500MB",
    }
    if rng.random() < 0.5:
        options["landmarks"] = len(order)
    data = _measured(rng, replace(truth, points=scale * points, geodesics=scale * geodesics), options)
    betti = truth.betti if options["field"] == 2 else truth.odd or truth.betti
    return data, options, betti[: options["max_degree"] + 1]


def trial(seed: int) -> tuple[Any, dict[str, Any], tuple[int, ...]]:
    """Data, options of `certify` that are true of it, and the right Betti numbers."""
    rng = np.random.default_rng(seed)
    weights = np.array([weight for weight, _ in _SHAPES])
    truth = _SHAPES[rng.choice(len(_SHAPES), p=weights / weights.sum())][1](rng)
    scale = 10 ** rng.uniform(-9, 9)
    truth = replace(truth, points=scale * truth.points, geodesics=scale * truth.geodesics)
    kind = str(rng.choice(["geodesic", "geodesic", "euclidean", "points"]))
    options: dict[str, Any] = {
        "kind": kind,
        "reach": scale * truth.reach * rng.choice([1, 1, 1, rng.uniform(0.7, 1)]),
        "covering_radius": scale * truth.delta * rng.choice([1, 1, rng.uniform(1, 1.5)]),
        "noise": scale * rng.choice([0, 0, 0.15 * rng.random() ** 2]),
        "max_degree": int(rng.choice([0, 1, 1, 2, 2, 2])),
        "field": int(rng.choice([2, 2, 3, 0])),
        "embedder": rng.choice(np.array(["sdp", "sdp", None, None, "mds", *[Saboteur(seed)] * 3], object)),
        "filtration": rng.choice(np.array([None, None, "rips"])),
        "radii": "paper" if rng.random() < 0.03 else "measured",
    }
    if rng.random() < 0.3:
        options["landmarks"] = int(rng.integers(1, 2 * len(truth.points)))
    data = _measured(rng, truth, options)
    betti = truth.betti if options["field"] == 2 else truth.odd or truth.betti
    return (
        data.astype(np.float32) if rng.random() < 0.2 else data,
        options,
        betti[: options["max_degree"] + 1],
    )


def _measured(rng: Generator, truth: Truth, options: dict[str, Any]) -> Floats:
    """With every error at its bound."""
    if options["kind"] == "points":
        shifts = rng.normal(size=truth.points.shape)
        return truth.points + options["noise"] * shifts / np.linalg.norm(shifts, axis=1, keepdims=True)
    # Chords given as geodesics must be safe too.
    straight = options["kind"] == "euclidean" or rng.random() < 0.2
    exact = cdist(truth.points, truth.points) if straight else truth.geodesics
    options["relative_noise"] = rng.choice([0, 0, 0, 0.1 * rng.random() ** 2])
    signs = np.triu(np.where(rng.random(exact.shape) < rng.choice([0, 0.5, 0.5, 1]), 1, -1), 1)
    signs = signs + signs.T
    return np.maximum(exact * (1 + options["relative_noise"] * signs) + options["noise"] * signs, 0)


def outcome(seed: int, large: bool = False) -> str:
    """The status, or "wrong". Small complexes would all be Čech's, so every other trial must take alpha."""
    data, options, betti = (large_trial if large else trial)(seed)
    always_alpha = patch.object(
        AlphaFiltration, "or_cheaper", lambda own: own if own.max_radius else own.as_cech()
    )
    with always_alpha if seed % 2 else nullcontext():
        certificate = te.certify(data, **options)
    return "wrong" if certificate.betti not in (None, betti) else str(certificate.status)
