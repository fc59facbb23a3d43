"""Program (5.3): the low-rank solver beside cvxpy's backends, then on thousands of points."""

from collections.abc import Iterator
from functools import partial
from math import pi, sqrt

import numpy as np
from scipy.spatial.distance import cdist

import tda_embed as te
from benchmarks.harness import Timing, measure, table
from tda_embed import datasets
from tda_embed.arrays import Floats
from tda_embed.embedding import Program
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.reference.distortion import minimise_distortion

PEER_SECONDS = 12


def noisy(distances: Floats, share: float, seed: int) -> Floats:
    upper = np.triu(np.random.default_rng(seed).uniform(-share, share, distances.shape), 1)
    return distances * (1 + upper + upper.T)


def _lopsided_sphere(size: int, seed: int) -> Floats:
    vectors = np.random.default_rng(seed).normal((1.2, 0, 0), size=(size, 3))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(2 * np.arctan2(cdist(vectors, vectors), cdist(vectors, -vectors)))


def _small(seed: int) -> Iterator[tuple[str, Floats, float, float]]:
    sphere, roll = partial(datasets.sphere, random_state=seed), datasets.swiss_roll(130, random_state=seed)
    yield "sphere", sphere(100).distances, 0.6, 2 / pi
    yield "torus grid", datasets.flat_torus(100, "even").distances, 1.3, 0.45
    yield "even sphere", sphere(110, "even").distances, 0.6, 2 / pi
    yield "sphere", sphere(210).distances, 0.55, 0.6
    yield "lopsided sphere", _lopsided_sphere(140, seed), 0.6, 0.6
    yield "sphere, 3% noise", noisy(sphere(105).distances, 0.03, seed), 0.8, 0.6
    yield "torus", datasets.flat_torus(180, random_state=seed).distances, 1.0, 0.45
    yield "torus grid", datasets.flat_torus(169, "even").distances, 1.2, 0.5
    yield "Clifford grid", datasets.flat_torus(225, "even").distances / sqrt(2), 1.4, 0.2 / pi
    yield "RP²", datasets.projective_plane(135, random_state=seed).distances, 0.5, 0.6
    yield "Swiss roll", roll.distances, 12, 2 / pi
    yield "Swiss roll, 2% noise", noisy(roll.distances, 0.02, seed), 12, 2 / pi


def _big(size: int, seed: int) -> Iterator[tuple[str, Floats]]:
    yield "sphere", datasets.sphere(size, random_state=seed).distances
    if size > 2000:
        return
    yield "lopsided sphere", _lopsided_sphere(size, seed)
    yield "torus", datasets.flat_torus(size, random_state=seed).distances
    yield "RP²", datasets.projective_plane(size, random_state=seed).distances
    yield "Swiss roll, 1% noise", noisy(datasets.swiss_roll(size, random_state=seed).distances, 0.01, seed)


def _peer(program: Program, backend: str, **settings: float) -> tuple[Timing, float]:
    timing = measure(partial(minimise_distortion, program, backend, **settings), repeats=1)
    return timing, measure_ratios(program, timing.result[0]).distortion


def _gap(embedding: te.Embedding, bound: float) -> str:
    assert embedding.floors_hold
    assert bound <= embedding.distortion
    return f"{embedding.distortion / bound - 1:.2%}" if bound else "t ≈ 0"


def run(large: bool, seed: int) -> None:
    warm = datasets.sphere(20).distances
    te.embed(warm)
    minimise_distortion(Program(warm, 1, 0.5), "SCS")

    print(f"\nSCS is stopped after {PEER_SECONDS} s. The optimum is taken as the dual bound at tol=0.001.")
    row = table("Shape", "Points", "Ours ms", "t", "Over optimum", "Over own bound", "SCS s", "SCS t", "Lead")
    for name, distances, epsilon, c2 in _small(seed):
        ours = measure(partial(te.embed, distances, epsilon, c2), repeats=5)
        optimum = te.embed(distances, epsilon, c2, tol=1e-3).lower_bound
        theirs, their_distortion = _peer(Program(distances, epsilon, c2), "SCS", time_limit_secs=PEER_SECONDS)
        gaps = _gap(ours.result, optimum), _gap(ours.result, ours.result.lower_bound)
        lead = f"{theirs.seconds / ours.seconds:.0f}×"
        if theirs.seconds > PEER_SECONDS:
            lead = f"over {lead}"
        timings = theirs.seconds, their_distortion, lead
        row(name, len(distances), 1e3 * ours.seconds, ours.result.distortion, *gaps, *timings)

    row = table("Shape, default ε and C₂", "Points", "Seconds", "MB", "t", "Over own bound", "Stop")
    for size in (2000, 10_000) if large else (2000,):
        for name, distances in _big(size, seed):
            ours = measure(partial(te.embed, distances), repeats=1)
            result = ours.result
            figures = result.distortion, _gap(result, result.lower_bound), result.stop_reason
            row(name, size, ours.seconds, round(ours.megabytes), *figures)

    if large:
        row = table("Shape", "Points", "Our t", "Clarabel s", "Clarabel t")
        for name, distances, epsilon, c2 in list(_small(seed))[:2]:
            theirs, their_distortion = _peer(Program(distances, epsilon, c2), "CLARABEL")
            row(
                name,
                len(distances),
                te.embed(distances, epsilon, c2).distortion,
                theirs.seconds,
                their_distortion,
            )
