"""Dense curves, whose tiny distortion makes program (5.3) ill-conditioned."""

from collections.abc import Iterator
from functools import partial
from math import pi

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

import tda_embed as te
from benchmarks.harness import measure, table
from benchmarks.suites.embedding import noisy
from tda_embed import datasets
from tda_embed.arrays import Floats


def _arcs(angles: Floats) -> Floats:
    apart = abs(angles[:, None] - angles) % (2 * pi)
    return np.asarray(np.minimum(apart, 2 * pi - apart))


def _curves(size: int, seed: int) -> Iterator[tuple[str, Floats]]:
    a = np.random.default_rng(seed).uniform(0, 2 * pi, size)
    yield "circle", datasets.circle(size, random_state=seed).distances
    yield "lopsided circle", _arcs(a + 0.6 * np.sin(a))
    yield "circle, 0.01% noise", noisy(_arcs(a), 1e-4, seed)
    wave = np.column_stack([np.cos(a), np.sin(a), np.sin(3 * a) / 2])
    wave /= np.linalg.norm(wave, axis=1, keepdims=True)
    yield "wave on a sphere", 2 * np.arctan2(cdist(wave, wave), cdist(wave, -wave))
    yield "loop on a torus", np.hypot(_arcs(a), _arcs(2 * a + np.sin(a)))
    knot = np.column_stack([np.sin(a) + 2 * np.sin(2 * a), np.cos(a) - 2 * np.cos(2 * a), np.sin(3 * a)])
    chords = cdist(knot, knot)
    paths = dijkstra(csr_array(chords * (chords < 500 / size)))
    yield "trefoil, graph paths", np.minimum(paths, paths.T)


def run(large: bool, seed: int) -> None:
    te.embed(datasets.circle(400).distances)
    row = table("Curve", "Points", "Seconds", "MB", "t", "Bound", "Stop")
    for size in (1000, 2000) if large else (1000,):
        for name, distances in _curves(size, seed):
            ours = measure(partial(te.embed, distances), repeats=1)
            figures = ours.result.distortion, ours.result.lower_bound, ours.result.stop_reason
            row(name, size, ours.seconds, round(ours.megabytes), *figures)
