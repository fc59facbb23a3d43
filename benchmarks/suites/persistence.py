"""`persistence` beside GUDHI's Delaunay–Čech complex, and beside the Rips engines called directly."""

from functools import partial
from typing import Any

import gudhi
import numpy as np
from scipy.spatial.distance import cdist

import tda_embed as te
from benchmarks.harness import measure, table
from benchmarks.peers import rips_peers
from tda_embed import datasets
from tda_embed.arrays import Floats
from tests.oracles import assert_same_diagrams


def _delaunay_cech(points: Floats, radius: float) -> Any:
    tree = gudhi.DelaunayCechComplex(points=points).create_simplex_tree(radius**2)
    tree.compute_persistence(2, persistence_dim_max=True)
    return [np.sqrt(tree.persistence_intervals_in_dimension(degree)) for degree in range(3)]


def run(large: bool, seed: int) -> None:
    rng = np.random.default_rng(seed)
    te.persistence(rng.random((200, 5)), kind="points", max_radius=0.6)
    row = table("Čech or alpha, degree 2", "Points", "Radius", "Engine", "Ours s", "MB", "GUDHI s", "Lead")

    def torus(size: int, dimension: int) -> Floats:
        points = datasets.flat_torus(size, random_state=seed).points
        return np.pad(points, ((0, 0), (0, dimension - 4))) + rng.normal(0, 0.02, (size, dimension))

    clouds = [
        ("unit square", rng.random((5000, 2)), [np.inf]),
        ("unit cube", rng.random((5000, 3)), [0.04, np.inf]),
        ("unit cube, dimension 4", rng.random((30, 4)), [np.inf]),
        ("unit cube, dimension 4", rng.random((250, 4)), [0.3, np.inf]),
        ("unit cube, dimension 4", rng.random((3000, 4)), [0.1, 0.3, np.inf]),
        ("3-sphere", datasets.sphere(500, random_state=seed, dimension=3).points, [np.inf]),
        ("noisy torus, dimension 4", torus(1000, 4), [0.4, np.inf]),
        ("Gaussian, dimension 5", rng.normal(size=(500, 5)), [0.7, np.inf]),
        ("noisy torus, dimension 6", torus(250, 6), [0.4, np.inf]),
    ]
    for name, points, radii in clouds:
        for radius in radii:
            ours = measure(partial(te.persistence, points, kind="points", max_radius=radius), 7, 2)
            theirs = measure(partial(_delaunay_cech, points, radius), 7, 2)
            assert_same_diagrams(ours.result.diagrams, theirs.result, 1e-7)
            times = (ours.seconds, ours.megabytes, theirs.seconds, theirs.seconds / ours.seconds)
            row(name, len(points), radius, ours.result.engine, *times)

    blob = rng.normal(size=(400, 10))
    cases = [
        ("sphere, 100", datasets.sphere(100, random_state=seed).distances, 0.5, 2),
        ("sphere, 150", datasets.sphere(150, random_state=seed).distances, np.inf, 2),
        ("sphere, 1000", datasets.sphere(1000, random_state=seed).distances, np.inf, 1),
        ("torus, 3000", datasets.flat_torus(3000, random_state=seed).distances, 0.3, 1),
        ("torus, 3000", datasets.flat_torus(3000, random_state=seed).distances, 0.3, 2),
        ("RP², 600", datasets.projective_plane(600, random_state=seed).distances, 0.3, 2),
        ("Gaussian in dimension 10, 400", cdist(blob, blob), 1.8, 2),
    ]
    row = table(
        "Rips",
        "Radius",
        "Degree",
        "Engine",
        "Ours s",
        "MB",
        *(f"{name} s" for name in rips_peers(blob, 0)),
        "Ours / fastest",
    )
    for name, distances, radius, degree in cases:
        ours = measure(partial(te.persistence, distances, max_radius=radius, max_degree=degree), repeats=5)
        peers = [
            measure(call, repeats=5).seconds for call in rips_peers(distances, 2 * radius, degree).values()
        ]
        row(
            name,
            radius,
            degree,
            ours.result.engine,
            ours.seconds,
            ours.megabytes,
            *peers,
            ours.seconds / min(peers),
        )
