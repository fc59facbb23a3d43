"""`persistence` of points, whichever complex or engine it takes."""

import pickle

import numpy as np
import pytest

import tda_embed as te
from tests.core.test_alpha import grid
from tests.oracles import assert_same_diagrams

gudhi = pytest.importorskip("gudhi")
RNG = np.random.default_rng(3)
CLOUDS = {
    "plane": RNG.random((300, 2)),
    "space": RNG.random((200, 3)),
    "four dimensions": RNG.random((150, 4)),
    "five dimensions": RNG.normal(size=(80, 5)) / 3,
    "a 3-sphere": te.datasets.sphere(120, dimension=3).points,
    "a torus in float32": te.datasets.flat_torus(150, random_state=1).points.astype(np.float32).astype(float),
    "half a sphere": np.abs(te.datasets.sphere(100).points) * [1, 1, -1],
    "a grid": grid(3, 4) / 3,
    "repeated points": np.repeat(RNG.random((40, 4)), 2, axis=0),
    "flat in four dimensions": np.pad(RNG.random((100, 2)), ((0, 0), (1, 1))),
    "one point": np.ones((50, 4)),
}


def delaunay_cech(points, radius):
    tree = gudhi.DelaunayCechComplex(points=points, precision="exact").create_simplex_tree(radius**2)
    tree.compute_persistence(2, persistence_dim_max=True)
    return [np.sqrt(tree.persistence_intervals_in_dimension(degree)) for degree in range(4)]


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize("radius", [0, 0.31, np.inf])
def test_diagrams_equal_delaunay_cech(name, radius):
    expected = delaunay_cech(CLOUDS[name], radius)
    for options in ({}, {"filtration": "alpha", "engine": "native"}):
        found = te.persistence(CLOUDS[name], kind="points", max_radius=radius, max_degree=3, **options)
        assert_same_diagrams(found.diagrams, expected, 1e-6)
        assert found.max_radius == radius


@pytest.mark.parametrize("scale", [1e-90, 1e90])
@pytest.mark.parametrize("name", ["plane", "four dimensions"])
def test_any_unit_of_length(name, scale):
    found = te.persistence(scale * CLOUDS[name], kind="points", max_degree=3).diagrams
    assert_same_diagrams([bars / scale for bars in found], delaunay_cech(CLOUDS[name], np.inf))


def test_gudhi_is_called_only_where_it_is_quicker():
    engines = {
        name: te.persistence(CLOUDS[name], kind="points").engine for name in ("plane", "five dimensions")
    }
    assert engines == {"plane": "gudhi", "five dimensions": "native"}
    assert te.persistence(CLOUDS["plane"], kind="points", field=0).engine == "native"


@pytest.mark.parametrize("engine", [None, "native"])
def test_an_edge_of_exactly_twice_the_radius_is_there(engine):
    assert te.persistence(grid(9, 2), kind="points", max_radius=0.5, engine=engine).betti(0.5) == (1, 64, 0)


def test_the_complex_is_the_one_that_was_named():
    points = CLOUDS["space"][:60]
    cech, alpha = (te.persistence(points, kind="points", filtration=name) for name in ("cech", "alpha"))
    assert len(alpha.complex.layer(1)) < len(cech.complex.layer(1)) / 3 == 590
    by_its_tree = te.persistence(points, kind="points", filtration="alpha", engine="gudhi")
    assert_same_diagrams(pickle.loads(pickle.dumps(by_its_tree)).diagrams, cech.diagrams)


def test_a_matrix_has_no_alpha_complex():
    with pytest.raises(te.InputError, match="needs coordinates"):
        te.persistence(1 - np.eye(3), filtration="alpha")


@pytest.mark.parametrize("radius", [0.3, np.inf])
def test_points_that_all_but_coincide(radius):
    points = np.vstack([CLOUDS["plane"][:100], CLOUDS["plane"][:5].astype(np.float32)])
    found = te.persistence(np.pad(points, ((0, 0), (0, 6))), kind="points", max_degree=1, max_radius=radius)
    assert_same_diagrams(found.diagrams, delaunay_cech(points, radius)[:2], 1e-10)


def test_a_tiny_ring_beside_a_large_cloud():
    points = np.vstack([CLOUDS["plane"][:150], 5 + 1e-7 * te.datasets.circle(8, "even").points])
    found = te.persistence(np.pad(points, ((0, 0), (0, 6))), kind="points", max_degree=1, max_radius=1)
    assert found.betti(0.7e-7) == (151, 1)


@pytest.mark.parametrize("radius", [0, np.inf])
def test_an_alpha_complex_of_radius_zero_joins_repeated_points(radius):
    found = te.persistence(
        np.ones((50, 3)), kind="points", filtration="alpha", engine="gudhi", max_radius=radius, max_degree=0
    )
    assert found.betti(0) == (1,)


def test_points_far_from_the_origin():
    points = CLOUDS["space"] + 1e8
    assert_same_diagrams(
        te.persistence(points, kind="points", max_degree=3).diagrams,
        delaunay_cech(points - 1e8, np.inf),
        1e-10,
    )


def test_a_twisted_curve_is_not_triangulated():
    angles = RNG.uniform(0, 2 * np.pi, 300)
    curve = np.column_stack([wave(turns * angles) for turns in (1, 2) for wave in (np.cos, np.sin)])
    assert te.persistence(curve, kind="points", max_degree=1).engine == "native"
