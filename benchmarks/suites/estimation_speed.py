"""The time and memory of an estimate on large inputs, from points and from their matrix."""

import numpy as np
from sklearn.metrics import euclidean_distances

import tda_embed as te
from benchmarks.harness import measure, table
from benchmarks.noisy import SHAPES, benchmark

CASES = [("circle", 0.3, 200, 50), ("torus", 0.1, 1000, 50), ("sphere", 0.2, 30_000, 50)]
LARGE = [
    ("circle", 0.05, 2000, 10_000),
    ("circle", 0.05, 2000, 20_000),
    ("torus", 0, 2000, 20_000),
    ("torus", 0.05, 30_000, 2000),
    ("torus", 0.05, 10**6, 3),
    ("torus", 0.1, 10**6, 50),
]


def run(large: bool, seed: int) -> None:
    rng = np.random.default_rng(seed)
    te.certify(benchmark(rng, SHAPES["circle"], 0.1, size=300), kind="points")
    row = table("Input", "Points", "Dimensions", "Seconds", "MB", "Result", "From its matrix, s", "Result")
    for name, noise, size, dimension in CASES + LARGE * large:
        points = benchmark(rng, SHAPES[name], noise, dimension, size)
        own = measure(lambda points=points: te.certify(points, kind="points", progress=False))
        through_matrix = ["", ""]
        if size <= 2000:
            matrix = euclidean_distances(points)
            timing = measure(lambda matrix=matrix: te.certify(matrix, progress=False))
            through_matrix = [timing.seconds, timing.result.betti]
        row(
            f"{name}, σ = {noise}",
            size,
            dimension,
            own.seconds,
            own.megabytes,
            own.result.betti,
            *through_matrix,
        )
