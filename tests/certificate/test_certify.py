import dataclasses
import pickle
import re
import subprocess
import sys
from math import inf, pi, sqrt

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets

SHAPES = {
    "circle": (datasets.circle, 12),
    "sphere": (datasets.sphere, 80),
    "torus": (datasets.flat_torus, 196),
    "rp2": (datasets.projective_plane, 150),
}
CIRCLE = datasets.circle(24, "even").distances


def spiral_sphere(size):
    """Fibonacci's, which covers better than farthest points do."""
    height, turn = (2 * np.arange(size) + 1) / size - 1, pi * (1 + sqrt(5)) * np.arange(size)
    points = np.column_stack(
        [np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height]
    )
    return dataclasses.replace(datasets.sphere(1), parameters=points)


def certify_shape(shape, data=None, **options):
    options = {"reach": shape.reach, "covering_radius": shape.covering_radius, **options}
    return te.certify(shape.distances if data is None else data, **options)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(
    "route",
    [
        {},
        {"filtration": "rips"},
        {"embedder": None},
        {"embedder": None, "engine": "ripser"},
        {"epsilon": "2α"},
        {"embedder": "mds"},
        {"kind": "euclidean"},
        {"kind": "euclidean", "embedder": None},
        {"kind": "points"},
        {"kind": "points", "filtration": "rips"},
    ],
    ids=str,
)
def test_every_route_certifies(name, route):
    make, size = SHAPES[name]
    shape = make(size, "even")
    data = {"points": shape.points, "euclidean": cdist(shape.points, shape.points)}.get(route.get("kind"))
    route = route | ({"epsilon": 2 * shape.reach} if "epsilon" in route else {})
    certificate = certify_shape(shape, data, **route)
    assert (certificate.status, certificate.betti) == ("certified", shape.betti)


@pytest.mark.parametrize("route", [{"solver": "cvxpy"}, {"embedder": "mvu", "epsilon": 1.2}], ids=str)
@pytest.mark.parametrize("name", ["circle", "sphere"])
def test_the_other_solvers_certify(name, route):
    shape = SHAPES[name][0](SHAPES[name][1] * 4, "even")
    assert certify_shape(shape, **route).betti == shape.betti


@pytest.mark.slow
@pytest.mark.parametrize("route", [{"solver": "cvxpy"}, {"embedder": "mvu"}], ids=str)
@pytest.mark.parametrize(("name", "size"), [("torus", 64), ("rp2", 70)])
def test_the_other_solvers_certify_larger_shapes(name, size, route):
    shape = SHAPES[name][0](size, "even")
    assert certify_shape(shape, **route).betti == shape.betti


@pytest.mark.parametrize("ratio", [0.5, 0.65])
@pytest.mark.parametrize("name", ["sphere", "torus", "rp2"])
def test_the_default_route_is_sharp_in_degree_two(name, ratio):
    shape = SHAPES[name][0]({"sphere": 45, "torus": 130, "rp2": 90}[name], "even")
    assert shape.covering_radius <= 0.5 * shape.reach
    certificate = certify_shape(shape, covering_radius=ratio * shape.reach)
    assert (certificate.status, certificate.betti) == ("certified", shape.betti)
    assert (certificate.embedding.embedder, certificate.persistence.filtration) == ("sdp", "cech")


@pytest.mark.parametrize("size", [4, 5, 9, 60])
def test_the_circle_certifies_at_eight_tenths_in_degree_one(size):
    assert certify_shape(datasets.circle(size, "even"), covering_radius=0.8, max_degree=1).betti == (1, 1)


def test_three_points_of_a_circle_cannot_be_told_from_a_triangle():
    assert certify_shape(datasets.circle(3, "even"), max_degree=1).status == "inconclusive"


@pytest.mark.parametrize(
    "shape",
    [datasets.circle(120, "even"), pytest.param(spiral_sphere(1000), marks=pytest.mark.slow)],
    ids=str,
)
def test_the_papers_radii(shape):
    certificate = certify_shape(shape, radii="paper")
    assert (certificate.status, certificate.betti) == ("certified", shape.betti)
    c1, c2 = certificate.constants.c1, certificate.constants.c2
    for rung in certificate.rungs:
        assert rung.sigma == pytest.approx(
            (1 + c1 * rung.sigma_double_prime / c2) * rung.sigma_double_prime / c2
        )
        assert rung.sigma_prime == pytest.approx((1 + c1 * rung.sigma / c2) * rung.sigma / c2)
    assert certificate.constants.sigma_double_prime == pytest.approx(certificate.rungs[0].sigma_double_prime)


def test_what_a_certificate_carries():
    sphere = datasets.sphere(500)
    certificate = certify_shape(sphere, covering_radius=0.35)
    landmarks, (first, second), constants = certificate.landmarks, certificate.rungs, certificate.constants
    assert len(landmarks) < 120
    assert first.sigma_double_prime == pytest.approx(0.35 + sphere.distances[landmarks].min(axis=0).max())
    assert first.sigma <= second.sigma < second.sigma_prime < 1
    alive = [
        ((bars[:, 0] <= first.sigma) & (bars[:, 1] > second.sigma)).sum() for bars in certificate.diagrams
    ]
    assert tuple(alive) == certificate.betti == (1, 0, 1)
    assert (constants.c1, constants.epsilon) == (pytest.approx(1 / (3 * sqrt(3))), 2)
    assert 2 / (pi + 1.4) < constants.c2 <= 2 / pi
    assert constants.rho == pytest.approx(0.35 * (1 + 0.35 * constants.c1))
    given, built = sphere.distances[np.ix_(landmarks, landmarks)], cdist(*[certificate.embedding.points] * 2)
    near = (given > 0) & (given < 2)
    assert certificate.embedding.distortion == pytest.approx(
        np.abs(built[near] ** 2 / given[near] ** 2 - 1).max()
    )
    assert str(certificate).startswith("CERTIFIED: Betti numbers (1, 0, 1) over Z/2")
    assert "reach ≥ 1, covering radius ≤ 0.35" in str(certificate)
    assert pickle.loads(pickle.dumps(certificate)).over(3).betti == (1, 0, 1)
    np.testing.assert_array_equal(
        certify_shape(sphere, covering_radius=0.35).coordinates, certificate.coordinates
    )
    with pytest.raises(dataclasses.FrozenInstanceError):
        certificate.betti = (1, 1, 1)
    with pytest.raises(ValueError, match="read-only"):
        landmarks[0] = 1


@pytest.mark.parametrize("size", [60, 900])
@pytest.mark.parametrize("delta", [0.8, 1.5])
def test_inconclusive_names_the_inequality_and_a_covering_radius_that_does(size, delta):
    sphere = datasets.sphere(size, "even")
    certificate = certify_shape(sphere, covering_radius=delta)
    assert (certificate.status, certificate.betti) == ("inconclusive", None)
    assert "< α fails" in certificate.reason
    enough = float(certificate.reason.split("δ ≤ ")[1].split()[0])
    assert 0.55 < enough < 0.7
    assert certify_shape(datasets.sphere(60, "even"), covering_radius=enough).status == "certified"


def test_given_landmarks_are_kept_and_too_few_are_blamed():
    assert te.certify(
        CIRCLE, reach=1, covering_radius=0.14, landmarks=range(0, 24, 2)
    ).landmarks.tolist() == [*range(0, 24, 2)]
    few = te.certify(CIRCLE, reach=1, covering_radius=0.14, landmarks=3)
    assert (few.status, len(few.landmarks)) == ("inconclusive", 3)
    assert "take more" in few.reason


def test_a_bad_embedder_costs_the_certificate_and_is_blamed():
    class Flattening:
        def embed(self, program):
            return program.distances[:, :1]

    certificate = te.certify(CIRCLE, reach=1, covering_radius=0.14, embedder=Flattening())
    assert (certificate.status, len(certificate.landmarks)) == ("inconclusive", 24)
    assert "embedder=None" in certificate.reason
    assert "δ ≤" in te.certify(CIRCLE, reach=1, covering_radius=0.7, embedder=Flattening()).reason


@pytest.mark.parametrize(
    "options", [{"noise": 0.04}, {"relative_noise": 0.03}, {"noise": 0.02, "relative_noise": 0.02}]
)
def test_noise_at_its_bound(options):
    torus = datasets.flat_torus(400, "even")
    signs = np.triu(np.random.default_rng(0).choice([-1, 1], (400, 400)), 1)
    noisy = torus.distances + (signs + signs.T) * (
        options.get("noise", 0) + options.get("relative_noise", 0) * torus.distances
    )
    assert certify_shape(torus, noisy, **options).betti == (1, 2, 1)
    assert certify_shape(torus, noisy).status == "refuted"
    assert "noise" in certify_shape(torus, noisy, noise=0.9).reason


def test_distances_known_only_up_to_a_threshold():
    from scipy.sparse import csr_array

    torus = datasets.flat_torus(400, "even")
    known = te.graph_distances(csr_array(np.where(torus.distances <= 1.5, torus.distances, 0)), "beyond", 1.5)
    assert certify_shape(torus, known).betti == certify_shape(torus, known, embedder=None).betti == (1, 2, 1)
    short = te.graph_distances(
        csr_array(np.where(torus.distances <= 0.35, torus.distances, 0)), "beyond", 0.35
    )
    assert certify_shape(torus, short, embedder=None).status == "inconclusive"


def test_a_neighbour_graph_certifies_only_with_its_error_stated():
    circle = datasets.circle(200, "even")
    graph = te.neighbour_geodesics(circle.points, n_neighbors=4)
    assert (certify_shape(circle, graph).status, certify_shape(circle, graph).betti) == (
        "estimated",
        (1, 1, 0),
    )
    assert certify_shape(circle, graph, relative_noise=1e-3).status == "certified"


def test_the_smallest_inputs():
    assert te.certify([[0]], reach=inf, covering_radius=0).betti == (1, 0, 0)
    assert te.certify([[0, 1], [1, 0]], reach=inf, covering_radius=0.5).betti == (1, 0, 0)
    assert te.certify([[0, 1], [1, 0]], reach=0.49, covering_radius=0).betti == (2, 0, 0)


def test_require():
    assert te.certify(CIRCLE, reach=1, covering_radius=0.14, require="certified").betti == (1, 1, 0)
    with pytest.raises(te.NotCertifiedError, match="inconclusive") as raised:
        te.certify(CIRCLE, reach=1, covering_radius=2, require="certified")
    assert raised.value.certificate.status == "inconclusive"


def test_a_passed_budget_is_an_error_and_never_inconclusive():
    shape = datasets.projective_plane(600)
    for max_memory in ("100KB", "3MB"):
        with pytest.raises(te.BudgetError, match="max_memory"):
            certify_shape(shape, max_memory=max_memory)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reach": 0}, "reach"),
        ({"reach": np.nan}, "reach"),
        ({"reach": "1"}, "reach"),
        ({"covering_radius": -1}, "covering_radius"),
        ({"noise": inf}, "noise"),
        ({"relative_noise": 1}, "relative_noise"),
        ({"kind": "points", "relative_noise": 0.1}, "relative_noise"),
        ({"field": 6}, "prime"),
        ({"max_degree": 1.5}, "max_degree"),
        ({"embedder": None, "filtration": "cech"}, "needs coordinates"),
        ({"embedder": "umap"}, "Unknown embedder"),
        ({"radii": "best"}, "radii"),
        ({"solver": "scs"}, "solver"),
        ({"c2": 2}, "c2"),
        ({"landmarks": 0}, "landmarks"),
        ({"landmarks": [30]}, "24 points"),
        ({"max_memory": "lots"}, "max_memory"),
        ({"require": "estimated"}, "require"),
        ({"dimension": 1, "volume": 7}, "in place of covering_radius"),
    ],
    ids=str,
)
def test_bad_options(options, message):
    with pytest.raises(te.InputError, match=message):
        te.certify(CIRCLE, **{"reach": 1, "covering_radius": 0.14, **options})


def test_the_papers_c2_does_not_depend_on_the_landmarks():
    sphere = datasets.sphere(500)
    for count in (5, 100):
        constants = certify_shape(sphere, covering_radius=0.3, landmarks=count).constants
        assert constants.c2 == pytest.approx(2 / (sphere.distances.max() + 0.6))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_the_default_budget_follows_a_memory_cap():
    script = """
import psutil, resource, tda_embed as te
shape = te.datasets.projective_plane(900)
te.certify(shape.distances, reach=0.5, covering_radius=0.2)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 400_000_000, -1))
try:
    states = te.Points(te.datasets.complex_projective_plane(4000).points)
    te.certify(states, reach=0.5, covering_radius=0.3, landmarks=4000, max_degree=4)
except te.BudgetError as error:
    print(error)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True, encoding="utf-8"
    ).stdout
    assert re.search(r"A complex of about .* the budget is [12]\d\d MB", printed)
