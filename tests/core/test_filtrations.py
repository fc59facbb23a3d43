from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

import tda_embed as te
from tda_embed.core.ranks.collapse import collapsed
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.graph import Graph
from tda_embed.engines import FilteredComplex
from tda_embed.engines.graphs import graph_of_sample
from tda_embed.runtime.budget import Budget
from tests.oracles import assert_same_diagrams, smallest_ball

RNG = np.random.default_rng(5)
CLOUDS = {
    "plane": RNG.random((60, 2)),
    "space": RNG.random((40, 3)),
    "four dimensions": RNG.random((30, 4)),
    "square grid": np.array(list(product(range(5), repeat=2))) / 4,
    "cubic grid": np.array(list(product(range(3), repeat=3))) / 2,
    "collinear": np.outer(RNG.random(15), [1, 2, 3]) / 3,
    "coplanar in space": np.column_stack([RNG.random((30, 2)), np.zeros(30)]),
    "duplicates": np.repeat(RNG.random((14, 3)), 2, axis=0),
    "cocircular": te.datasets.circle(20, "even").points,
    "cospherical": te.datasets.sphere(30).points,
    "nearly a grid": np.array(list(product(range(3), repeat=3))) / 2 + 1e-13 * RNG.normal(size=(27, 3)),
}


def complex_of(points, rule, max_dimension, max_radius=np.inf):
    return FilteredComplex.of(
        Graph.of_matrix(cdist(points, points), max_radius, points, Budget.of()), max_dimension, rule
    )


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize("max_radius", [0.41, np.inf])
@pytest.mark.parametrize("thinned", [False, True])
def test_cech_diagrams_equal_delaunay_cech(name, max_radius, thinned, monkeypatch):
    monkeypatch.setattr(Complex, "is_thinned", thinned)
    gudhi = pytest.importorskip("gudhi")
    tree = gudhi.DelaunayCechComplex(points=CLOUDS[name], precision="exact").create_simplex_tree(
        max_radius**2
    )
    tree.compute_persistence(2, persistence_dim_max=True)
    theirs = [np.sqrt(tree.persistence_intervals_in_dimension(degree)) for degree in range(4)]
    assert_same_diagrams(
        te.persistence(CLOUDS[name], kind="points", max_radius=max_radius, max_degree=3).diagrams, theirs
    )


@given(st.integers(0, 10**6), st.integers(1, 9), st.booleans(), st.sampled_from([1e-9, 1.0, 1e9]))
def test_radii_are_those_of_smallest_balls(seed, dimension, degenerate, scale):
    rng = np.random.default_rng(seed)
    points = (
        rng.integers(0, 3, (6, dimension)).astype(float) if degenerate else rng.normal(size=(6, dimension))
    )
    filtered = complex_of(scale * points, "cech", 4)
    for size in range(2, 6):
        simplices = list(combinations(range(6), size))
        assert filtered.layer(size - 1).vertices.tolist() == [list(simplex) for simplex in simplices]
        expected = [smallest_ball(points[list(simplex)]) for simplex in simplices]
        np.testing.assert_allclose(filtered.layer(size - 1).radii / scale, expected, rtol=1e-12, atol=1e-14)


def test_rips_lists_every_clique_at_half_its_longest_edge():
    points = RNG.random((14, 3))
    layer = complex_of(points, "rips", 3, 0.4).layer(3)
    cliques = {s: pdist(points[list(s)]).max() / 2 for s in combinations(range(14), 4)}
    expected = {simplex: radius for simplex, radius in cliques.items() if radius <= 0.4}
    assert dict(zip(map(tuple, layer.vertices), layer.radii, strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize("rule", ["rips", "cech"])
def test_a_simplex_tree_has_the_same_simplices_and_radii(rule):
    pytest.importorskip("gudhi")
    for points in (RNG.random((9, 3)), np.eye(4)):
        filtered = complex_of(points, rule, 3)
        layers, tree = map(filtered.layer, range(4)), filtered.to_simplex_tree()
        ours = {tuple(s): r for layer in layers for s, r in zip(layer.vertices, layer.radii, strict=True)}
        assert {tuple(simplex): radius for simplex, radius in tree.get_simplices()} == ours


@pytest.mark.parametrize(
    ("rule", "size", "dimension", "radius"), [("rips", 400, 2, 0.25), ("cech", 170, 7, 0.75)]
)
def test_sizes_are_estimated_within_a_quarter(rule, size, dimension, radius):
    filtered = complex_of(te.datasets.sphere(size, dimension=dimension).points, rule, 3, radius)
    assert filtered.estimated_sizes == pytest.approx([len(filtered.layer(k)) for k in range(4)], rel=0.25)


@pytest.mark.parametrize("filtration", ["cech", "rips"])
def test_a_nearly_complete_complex_is_refused_with_its_size(filtration):
    with pytest.raises(te.BudgetError, match=r"about \d.*e\+\d+ simplices.*would fit with max_radius="):
        te.persistence(RNG.normal(size=(1500, 12)), kind="points", filtration=filtration, max_radius=9)


@pytest.mark.parametrize(("filtration", "message"), [("rips", "edges"), ("cech", "simplices|pairs")])
def test_too_many_edges_are_refused_before_they_are_listed(filtration, message):
    with pytest.raises(te.BudgetError, match=message):
        te.persistence(RNG.random((100_000, 7)), kind="points", filtration=filtration, max_radius=1)


@pytest.mark.parametrize("kind", ["points", "euclidean"])
def test_large_samples_give_the_same_graph_without_a_matrix(kind):
    points = RNG.random((1200, 3))
    matrix = cdist(points, points)
    graph = graph_of_sample(
        te.input.as_sample(points if kind == "points" else matrix, kind), 0.05, Budget.of()
    )
    expected = Graph.of_matrix(matrix, 0.05, None, Budget.of())
    np.testing.assert_array_equal(graph.edges, expected.edges)
    np.testing.assert_allclose(graph.lengths, expected.lengths)


@given(st.integers(0, 10**6))
def test_collapse_keeps_every_rank_between_its_radii(seed):
    rng = np.random.default_rng(seed)
    points, radii = rng.normal(size=(70, 3)), np.sort(rng.uniform(0.4, 1.2, 4)).tolist()
    points /= np.linalg.norm(points, axis=1, keepdims=True) ** rng.random()
    full = te.Persistence(complex_of(points, "rips", 3, radii[-1]), "rips", 3)
    graph = collapsed(full.complex.graph, radii)
    small = te.Persistence(FilteredComplex.of(graph, 3, "rips"), "rips", 3)
    assert len(graph.edges) < len(full.complex.graph.edges)
    for pair in [*combinations(radii, 2), *zip(radii, radii, strict=True)]:
        assert small.betti(*pair) == full.betti(*pair)


@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([2, 3, 0]), st.booleans())
def test_thinning_the_top_dimension_changes_no_bar(seed, degree, field, degenerate):
    rng = np.random.default_rng(seed)
    shape = (22, degree + rng.integers(1, 3))
    points = rng.integers(0, 4, shape) / 3 if degenerate else rng.random(shape)
    options = {"kind": "points", "max_radius": rng.uniform(0.25, 0.8), "max_degree": degree, "field": field}
    whole = te.persistence(points, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Complex, "is_thinned", True)
        thinned = te.persistence(points, **options)
    for ours, expected in zip(thinned.diagrams, whole.diagrams, strict=True):
        np.testing.assert_array_equal(ours, expected)
