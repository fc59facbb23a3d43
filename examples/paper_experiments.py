"""The six experiments of section 7 of Puchkin, Spokoiny, Stepanov and Trevisan, "Reconstruction of manifold
embeddings into Euclidean spaces via intrinsic distances", with its parameters and its error (7.1):

    Err = (1/k)·√(Σ (d̂_ij − d_ij)² / d_ij²).

On the curved shapes d̂ is a shortest path in a neighbour graph, as in Isomap. The paper does not give its
graph. Ours joins each point to its nearest 5 (scikit-learn's default) or 12, and ties. A path takes
detours, so the true points are scored too: no embedding can be expected to beat them by much.
"""

from collections.abc import Iterator
from math import pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.datasets import make_swiss_roll

import tda_embed as te


class Experiment(NamedTuple):
    name: str
    truth: np.ndarray
    distances: np.ndarray
    dimension: int
    epsilon: float
    paper_error: float
    curved: bool = False
    c2: float = 2 / pi


def experiments() -> Iterator[Experiment]:
    segment = te.datasets.segment(100, "even")
    yield Experiment("segment", segment.points, segment.distances, 2, 0.2, 9e-4)

    polar, azimuth = np.meshgrid((np.arange(10) + 0.5) * pi / 10, np.arange(10) * pi / 5)
    grid = np.stack([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)], -1)
    grid = grid.reshape(100, 3)
    angles = 2 * np.arctan2(cdist(grid, grid), cdist(grid, -grid))
    yield Experiment("sphere, grid", grid, angles, 3, 0.6, 0.13, curved=True)

    sphere = te.datasets.sphere(100)
    yield Experiment("sphere, random", sphere.points, sphere.distances, 3, 0.6, 0.16, curved=True)

    roll, turn = make_swiss_roll(100, random_state=0)
    yield Experiment("Swiss roll, Euclidean", roll, cdist(roll, roll), 3, 3.0, 0.4)

    unrolled = np.column_stack([(turn * np.hypot(1, turn) + np.arcsinh(turn)) / 2, roll[:, 1]])
    yield Experiment("Swiss roll, geodesic", unrolled, cdist(unrolled, unrolled), 2, 3.0, 0.28)

    torus = te.datasets.flat_torus(225, "even")
    points, distances = torus.points / sqrt(2), torus.distances / sqrt(2)
    yield Experiment("Clifford torus", points, distances, 4, 1.4, 0.21, curved=True, c2=0.2 / pi)


def error(points: np.ndarray, distances: np.ndarray, neighbours: int | None) -> float:
    """Equation (7.1), with straight lines for d̂ if `neighbours` is None."""
    recovered = cdist(points, points)
    if neighbours is not None:
        # A grid has ties. Keeping all within 1% makes the graph independent of how rounding breaks them.
        radii = 1.01 * np.sort(recovered, axis=1)[:, [neighbours]]
        recovered = shortest_path(np.where(recovered <= radii, recovered, 0), directed=False)
    apart = distances > 0
    return float(np.linalg.norm(recovered[apart] / distances[apart] - 1) / len(points))


def main() -> None:
    print(f"{'experiment':<23}{'neighbours':>10}{'paper':>9}{'ours':>9}{'true':>9}{'t':>9}")
    for case in experiments():
        embedding = te.embed(case.distances, case.epsilon, case.c2, case.dimension)
        for neighbours in (5, 12) if case.curved else (None,):
            ours, true = (
                error(points, case.distances, neighbours) for points in (embedding.points, case.truth)
            )
            figures = "".join(f"{x:9.4f}" for x in (case.paper_error, ours, true, embedding.distortion))
            print(f"{case.name:<23}{neighbours or '-':>10}{figures}")


if __name__ == "__main__":
    main()
