"""Shapes of known topology through every format, precision, container and number of workers."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

import tda_embed as te
from benchmarks import fuzz
from benchmarks.routes import MATRIX_CONTAINERS, MATRIX_FILES, POINT_CONTAINERS, POINT_FILES

SHAPES = [
    (te.datasets.circle, (9, 140), "even"),
    (te.datasets.circle, (40, 90), "random"),
    (te.datasets.sphere, (50, 90), "even"),
    (te.datasets.projective_plane, (70, 90), "even"),
    (te.datasets.segment, (12, 30), "random"),
]
STYLES = ["%.17g", "%.18e", "%g", "%f", "%.3f", "%.1f", "%.4g", "%.2e", "%.1e"]
BINARY = (".npy", ".npz", ".mat", ".binary")
ROUTES = [
    *((None, name) for name in (*MATRIX_FILES, *MATRIX_CONTAINERS)),
    *(("points", name) for name in (*POINT_FILES, *POINT_CONTAINERS)),
]


@cache
def shapes():
    rng = np.random.default_rng(0)
    return [make(int(rng.integers(*sizes)), sampling, 1) for make, sizes, sampling in SHAPES * 3]


def case(seed, kind, route, folder):
    """The data, hypotheses that are true of it, and the shape."""
    rng = np.random.default_rng([seed, ROUTES.index((kind, route))])
    shape, scale = (
        shapes()[rng.integers(len(shapes()))],
        10 ** rng.choice([0, rng.uniform(-1, 2), rng.uniform(-8, 9)]),
    )
    array = scale * (shape.points if kind else shape.distances)
    files, containers = (POINT_FILES, POINT_CONTAINERS) if kind else (MATRIX_FILES, MATRIX_CONTAINERS)
    options = {"kind": kind, "reach": scale * shape.reach, "covering_radius": scale * shape.covering_radius}
    (folder := folder / f"{seed} {kind} {route}").mkdir()
    if route in containers or route.endswith(BINARY):
        array = array.astype(rng.choice([np.float64, np.float32]))
    if route in containers:
        return containers[route](folder / "map.npy", array), options, shape
    style = str(rng.choice(STYLES))
    files[route](data := folder / route, array, style)
    if style.endswith("g") and all(float(style % value).is_integer() for value in array.flat):
        options["rounding"] = scale / 100  # whole numbers do not show that they were rounded
    return te.read_distances(data, absent="beyond") if route == "a.sparse" else data, options, shape


def check(seeds, folder):
    names = [(seed, *route) for seed in seeds for route in ROUTES]
    inputs, each, truths = zip(*(case(*name, folder) for name in names), strict=True)
    alone, shared = (te.certify_many(inputs, each=each, n_jobs=n_jobs) for n_jobs in (1, 2))
    for name, truth, result, twin in zip(names, truths, alone, shared, strict=True):
        assert (result.status, result.betti) == (twin.status, twin.betti), name
        if result.status == "error":  # it must be a question that an option answers
            assert any(
                option in result.reason for option in ("header=", "format=", "columns=", "decimal=")
            ), name
        else:
            assert result.betti in (None, truth.betti), name
            assert (result.status != "refuted", result.sample.size) == (True, len(truth.points)), name
    return Counter(result.status for result in alone)


def test_no_route_gives_a_wrong_verdict(tmp_path):
    outcomes = check(range(4), tmp_path)
    assert outcomes["certified"] > 0.8 * outcomes.total()
    assert outcomes["error"] < 0.03 * outcomes.total()


def test_damaged_files_are_read_or_refused(tmp_path):
    outcomes = Counter(fuzz.outcome(seed, tmp_path)[0] for seed in range(1500))
    assert min(outcomes["read"], outcomes["InputError"]) > 100


@pytest.mark.slow
def test_more_routes(tmp_path):
    assert check(range(4, 16), tmp_path)["certified"] > 400
