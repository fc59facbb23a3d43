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
    rng, torus = np.random.default_rng(seed), datasets.flat_torus(250, random_state=seed).points
    te.persistence(torus, kind="points", max_radius=0.4)
    row = table("Čech, 250 points, degree 2", "Radius", "Ours s", "MB", "GUDHI s", "Lead")
    for dimension in (4, 6):
        clouds = {
            "noisy torus": (
                np.pad(torus, ((0, 0), (0, dimension - 4))) + rng.normal(0, 0.02, (250, dimension)),
                0.4,
            ),
            "Gaussian": (rng.normal(size=(250, dimension)), 0.15 * dimension),
            "unit cube": (rng.random((250, dimension)), 0.3),
        }
        for name, (points, radius) in clouds.items():
            ours = measure(partial(te.persistence, points, kind="points", max_radius=radius), repeats=5)
            theirs = measure(partial(_delaunay_cech, points, radius))
            assert_same_diagrams(ours.result.diagrams, theirs.result, 1e-5)
            row(
                f"{name} in dimension {dimension}",
                radius,
                ours.seconds,
                ours.megabytes,
                theirs.seconds,
                theirs.seconds / ours.seconds,
            )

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
        row(name, radius, degree, ours.seconds, ours.megabytes, *peers, ours.seconds / min(peers))
