"""Estimates on noisy shapes in many dimensions, beside Euclidean Rips and effective resistance."""

from itertools import product
from math import pi

import numpy as np
from joblib import Parallel, delayed
from ripser import ripser
from scipy.spatial.distance import cdist

import tda_embed as te
from benchmarks import noisy
from benchmarks.harness import table
from benchmarks.noisy import CONDITIONS, SHAPES
from benchmarks.outcomes import Trial, correlation, tabulate
from tda_embed.arrays import Floats

NOISES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6)
TARGETS = [*((name, shape.bearable, 50) for name, shape in SHAPES.items()), ("circle", 0.2, 2000)]
# The number of angles, of neurons, and the mean count at the peak of a tuning curve.
SPIKES = [(1, 30, 1), (1, 15, 2), (1, 10, 5), (2, 150, 2), (2, 60, 5), (2, 40, 3)]
_POINTS_FOR_A_PEERS_VOIDS = 400  # ripser takes minutes on all 1,000


def _points(name: str, noise: float, dimension: int, seed: tuple[int, int]) -> Floats:
    return noisy.benchmark(
        np.random.default_rng([*seed, round(1000 * noise)]), SHAPES[name], noise, dimension
    )


def _target(name: str, noise: float, dimension: int, seed: tuple[int, int]) -> Trial:
    row = f"{name}, σ = {noise}" + (f", {dimension:,} dimensions" if dimension != 50 else "")
    return (row,), _points(name, noise, dimension, seed), SHAPES[name].radii


def _any_noise(name: str, noise: float, seed: tuple[int, int]) -> Trial:
    return (f"σ = {noise}", "all"), _points(name, noise, 50, seed), SHAPES[name].radii


def _condition(condition: str, name: str, seed: tuple[int, int]) -> Trial:
    """With a third of the target's noise, or an eighth for the bent shapes, which have 200 dimensions."""
    shape, bent = SHAPES[name], condition == "bent"
    points = CONDITIONS[condition](np.random.default_rng(seed), shape, shape.bearable / (8 if bent else 3))
    return (condition,), points, shape.radii


def _spikes(count: int, neurons: int, peak: float, seed: tuple[int, int]) -> Trial:
    """A hole's radius is that of the first harmonic of the mean counts."""
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * pi, (2000, count))
    counts = noisy.spike_counts(rng, angles, neurons, peak)
    radius = (
        np.sqrt(2) * np.linalg.norm(np.exp(1j * angles[:, 0]) @ (counts - counts.mean(axis=0))) / len(counts)
    )
    row = f"{'ring' if count == 1 else 'torus'}, {neurons} neurons, peak {peak}"
    return (row,), counts, ((), (radius,) * count, (radius,) * (count - 1))


def effective_resistance(distances: Floats, neighbours: int) -> Floats:
    """In the symmetric neighbour graph, with the correction of von Luxburg, Radl and Hein."""
    edges = distances <= np.sort(distances, axis=1)[:, [neighbours]]
    edges = ((edges | edges.T) & (distances > 0)).astype(float)
    degrees = edges.sum(axis=1)
    inverse = np.linalg.inv(np.diag(degrees + 1e-9) - edges + 1 / len(edges))
    own = np.diag(inverse) - 1 / degrees
    resistance = own[:, None] + own - 2 * inverse + 2 * edges / np.outer(degrees, degrees)
    np.fill_diagonal(resistance, 0)
    return np.maximum(resistance, 0)


def _stands_out(distances: Floats, shape: noisy.Shape) -> bool:
    """Told how many holes to find, is the widest drop in bar length just after that many?"""
    for degree in (1, 2):
        if wanted := shape.betti[degree]:
            some = slice(None if degree == 1 else _POINTS_FOR_A_PEERS_VOIDS)
            bars = ripser(distances[some, some], degree, distance_matrix=True)["dgms"][degree]
            lengths = np.append(np.sort(bars[:, 1] - bars[:, 0])[::-1], 0)
            if len(bars) < wanted or np.diff(lengths).argmin() != wanted - 1:
                return False
    return True


def _peers(name: str, noise: float, dimension: int, seed: tuple[int, int]) -> list[bool]:
    points = _points(name, noise, dimension, seed)
    distances = cdist(points, points)
    tried = [distances, *(effective_resistance(distances, neighbours) for neighbours in (15, 100))]
    return [_stands_out(each, SHAPES[name]) for each in tried]


def _angles(name: str, seed: tuple[int, int]) -> tuple[float, float]:
    """For the 1,000 points of the sample, and for 1,000 more."""
    rng = np.random.default_rng(seed)
    true = np.column_stack(noisy.torus_angles(rng, 2000))[:, : 1 if name == "circle" else 2]
    clean = noisy.on_circle(*true.T) if name == "circle" else noisy.on_torus(*true.T)
    points = noisy.blurred(rng, noisy.placed(rng, clean), SHAPES[name].bearable)
    if (result := te.certify(points[:1000], kind="points", progress=False)).betti != SHAPES[name].betti:
        return np.nan, np.nan
    own, new = result.circular_coordinates(), result.circular_coordinates(points[1000:])
    return correlation(own, true[:1000]), correlation(new, true[1000:])


def run(large: bool, seed: int) -> None:
    many, some, few = ([(seed, k) for k in range(count if large else 1)] for count in (20, 6, 4))
    tabulate("Target", _target, [(*target, each) for target, each in product(TARGETS, many)])
    row = table("Target", "Cases", "Euclidean Rips", "Resistance, 15 neighbours", "100 neighbours")
    for target in TARGETS:
        right = np.sum(Parallel(-1)(delayed(_peers)(*target, each) for each in few), axis=0)
        row(_target(*target, few[0])[0][0], len(few), *right.tolist())
    tabulate("All five shapes", _any_noise, [(name, s, k) for s, name, k in product(NOISES, SHAPES, few)])
    tabulate("Condition", _condition, product(CONDITIONS, SHAPES, few))
    tabulate("Spike counts", _spikes, [(*model, each) for model, each in product(SPIKES, some)])
    row = table("Angles", "Cases with an answer", "Median correlation", "Least", "Median for new points")
    for name in ("circle", "torus"):
        own, new = np.transpose(Parallel(-1)(delayed(_angles)(name, each) for each in some))
        row(
            name,
            int(np.isfinite(own).sum()),
            *map(float, (np.nanmedian(own), np.nanmin(own), np.nanmedian(new))),
        )
