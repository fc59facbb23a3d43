"""Worst-case distortion in a fixed dimension, beside MDS, Isomap and (if it is installed) PyMDE."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.manifold import MDS, Isomap

import tda_embed as te
from benchmarks.harness import measure, table
from tda_embed import datasets
from tda_embed.arrays import Floats
from tda_embed.embedding import Program
from tda_embed.embedding.geometry.ratios import measure_ratios


def _ours(distances: Floats, epsilon: float, dimension: int) -> Floats:
    return te.embed(distances, epsilon, n_components=dimension).points


def _mds(distances: Floats, epsilon: float, dimension: int) -> Floats:
    return np.asarray(MDS(dimension, metric="precomputed", init="classical_mds").fit_transform(distances))


def _isomap(distances: Floats, epsilon: float, dimension: int) -> Floats:
    model = Isomap(n_neighbors=10, n_components=dimension, metric="precomputed")
    return np.asarray(model.fit_transform(distances))


def _pymde(distances: Floats, epsilon: float, dimension: int) -> Floats:
    """Set up to suit this measure: near pairs only, a relative loss, and Isomap's points to start."""
    import pymde
    import torch

    pairs = np.argwhere(np.triu(distances < epsilon, 1))
    loss = pymde.losses.WeightedQuadratic(torch.tensor(distances[tuple(pairs.T)], dtype=torch.float32))
    start = torch.tensor(_isomap(distances, epsilon, dimension), dtype=torch.float32).contiguous()
    problem = pymde.MDE(len(distances), dimension, torch.tensor(pairs), loss)
    return np.asarray(problem.embed(X=start, max_iter=1000), dtype=np.float64)


def run(large: bool, seed: int) -> None:
    methods: dict[str, Callable[[Floats, float, int], Floats]] = {
        "ours": _ours,
        "MDS": _mds,
        "Isomap": _isomap,
    }
    if find_spec("pymde"):
        methods["PyMDE"] = _pymde
    cases = [
        ("sphere, 150 points in 3", datasets.sphere(150, random_state=seed), 0.6, 3),
        ("torus, 16 × 16 in 4", datasets.flat_torus(256, "even"), 1.2, 4),
        ("RP², 200 points in 5", datasets.projective_plane(200, random_state=seed), 0.4, 5),
    ]
    if large:
        cases.append(("sphere, 1,500 points in 3", datasets.sphere(1500, random_state=seed), 0.4, 3))
    row = table("Shape", "Method", "Seconds", "t", "t at the best scale")
    for name, shape, epsilon, dimension in cases:
        for label, method in methods.items():
            timing = measure(partial(method, shape.distances, epsilon, dimension))
            ratios = measure_ratios(Program(shape.distances, epsilon, 0.0), timing.result)
            row(name, label, timing.seconds, ratios.distortion, ratios.best_distortion)
