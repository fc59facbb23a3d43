"""The alpha complex against the Čech complex, GUDHI, and a general solver."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import qr
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed.core.ranks import alpha
from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.diagrams import Diagrams, by_reduction, surviving_ranks
from tda_embed.core.ranks.filtration import UndecidedError
from tda_embed.core.ranks.voronoi import meeting_radii
from tda_embed.core.theorems import Reach
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.runtime.budget import Budget
from tests.core.test_filtrations import CLOUDS
from tests.oracles import assert_same_diagrams


def alpha_of(points, radius, dimension=3, **options):
    return AlphaFiltration(np.asarray(points, float), radius, dimension, Budget.of(), **options)


def grid(side, dimension):
    return np.array(list(product(range(side), repeat=dimension)), float)


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize("radius", [0.41, 1.3])
def test_its_diagrams_are_those_of_the_cech_complex(name, radius):
    diagrams = Diagrams(filtration := alpha_of(CLOUDS[name], radius, 4, accurate=True))
    assert_same_diagrams(diagrams.over(3), by_reduction(filtration.as_cech(), 3))
    assert diagrams.filtration.name == "alpha" or (name, radius) == ("cospherical", 1.3)


@pytest.mark.parametrize("dimension", [2, 3, 4, 5])
def test_in_general_position_it_is_part_of_the_delaunay_triangulation(dimension):
    points = np.random.default_rng(dimension).random((50, dimension))
    cells = np.sort(Delaunay(points).simplices, axis=1)
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    radii = np.linalg.norm(np.linalg.solve(edges, (edges**2).sum(axis=2, keepdims=True) / 2), axis=(1, 2))
    simplices = Complex(alpha_of(points, 0.8, dimension + 1))
    top = simplices.layer(dimension)
    found = dict(zip(map(tuple, top.vertices.tolist()), top.radii.tolist(), strict=True))
    assert found == pytest.approx(
        {tuple(c): r for c, r in zip(cells.tolist(), radii, strict=True) if r <= 0.8}
    )
    assert len(simplices.layer(dimension + 1)) == 0


def test_the_bounds_enclose_the_best_centre_of_an_empty_sphere():
    points = np.random.default_rng(0).random((10, 4))
    others, simplices = np.arange(1, 10, dtype=np.int32), list(combinations(range(1, 10), 2))
    rows = np.array([(0, *simplex) for simplex in simplices], np.int32)
    lower, upper = meeting_radii(points, (0 * others, others), rows, 2.0, 1e-13)
    y = points - points[0]
    halves, radii = (y**2).sum(axis=1) / 2, {}
    for touched in (list(some) for size in (2, 3, 4) for some in combinations(range(1, 10), size)):
        centre = np.linalg.pinv(y[touched]) @ halves[touched]
        if (y @ centre <= halves + 1e-9).all():
            radii[frozenset(touched)] = np.linalg.norm(centre)
    for simplex, low, high in zip(simplices, lower, upper, strict=True):
        least = min((r for touched, r in radii.items() if touched >= set(simplex)), default=np.inf)
        if least < 2:
            assert low <= least == pytest.approx(high, rel=1e-10) == low
        else:
            assert 2 < low <= least
    assert 10 < np.isfinite(upper).sum() < len(upper)


@given(st.integers(0, 10**6))
def test_ranks_are_right_however_nearly_degenerate_the_points_are(seed):
    rng = np.random.default_rng(seed)
    shapes = [grid(4, 2), grid(3, 3), grid(2, 4), te.datasets.flat_torus(25, "even").points]
    points = [*shapes, te.datasets.sphere(18, random_state=seed).points][rng.integers(5)]
    points = np.pad(points[rng.integers(len(points), size=24)], ((0, 0), (0, rng.integers(3))))
    points = points @ qr(rng.normal(size=2 * points.shape[1:]))[0] + 10.0 ** rng.integers(-1, 4)
    points += 10 ** rng.uniform(-16, -6) * rng.normal(size=points.shape)
    radii = tuple(np.sort(rng.choice([0.5, 0.5**0.5, 0.75**0.5, 1, 0.6, 0.9], 2) * (1 + 1e-10)))
    filtration = alpha_of(points, radii[1], exact_at=radii)
    expected = surviving_ranks(by_reduction(filtration.as_cech(), 2), *radii)
    assert surviving_ranks(Diagrams(filtration).over(2), *radii) == expected


def test_a_simplex_exactly_at_a_radius_is_left_to_the_cech_complex():
    filtration = alpha_of(grid(3, 2), 0.6, exact_at=(0.5, 0.6))
    with pytest.raises(UndecidedError):
        by_reduction(filtration, 2)
    diagrams = Diagrams(filtration)
    assert (surviving_ranks(diagrams.over(2), 0.5, 0.6), diagrams.filtration.name) == ((1, 4, 0), "cech")


def test_without_the_check_a_nearly_square_grid_gets_false_holes():
    points = grid(6, 2) + 1e-14 * np.random.default_rng(0).normal(size=(36, 2))
    unchecked = alpha_of(points, 0.9)
    assert surviving_ranks(by_reduction(unchecked, 2), 0.88, 0.9) != (1, 0, 0)
    diagrams = Diagrams(replace(unchecked, exact_at=(0.88, 0.9)))
    assert (surviving_ranks(diagrams.over(2), 0.88, 0.9), diagrams.filtration.name) == ((1, 0, 0), "alpha")


@pytest.mark.parametrize("steps", [0, 1, 2, 4, 200])
def test_a_solver_that_stops_early_still_gives_true_bounds(steps, monkeypatch):
    points = np.random.default_rng(1).random((14, 3))
    others = np.arange(1, 14, dtype=np.int32)
    arguments = (points, (0 * others, others), np.column_stack([0 * others, others]), 1.0, 1e-13)
    least, most = meeting_radii(*arguments)
    monkeypatch.setattr("tda_embed.core.ranks.voronoi._MOST_STEPS", steps)
    lower, upper = meeting_radii.py_func(*arguments)
    assert (lower <= most).all()
    assert (upper >= least).all()
    assert np.array_equal(np.isinf(upper), np.isinf(most)) == (steps == 200) or steps == 4


@pytest.mark.parametrize("step", [-3, 0, 1, 10**9])
def test_the_size_of_a_block_needs_no_trust(step, monkeypatch):
    expected = Complex(alpha_of(CLOUDS["space"], 0.3)).layer(1).vertices
    monkeypatch.setattr(alpha.Stars, "block_size", lambda *_: step)
    np.testing.assert_array_equal(Complex(alpha_of(CLOUDS["space"], 0.3)).layer(1).vertices, expected)


def test_sizes_are_estimated_within_a_third():
    filtration = alpha_of(te.datasets.flat_torus(3000, dimension=3).points, 0.7, 4)
    simplices = Complex(filtration)
    assert filtration.estimated_sizes == pytest.approx([len(simplices.layer(k)) for k in range(5)], rel=1 / 3)


@given(st.integers(0, 10**6))
def test_pairs_of_every_length_ask_no_less_than_any_points_do(seed):
    rng = np.random.default_rng(seed)
    points, radius = rng.random((30, 3)) * 10 ** rng.uniform(-3, 3), 10 ** rng.uniform(-3, 3)
    theorem = Reach(kind="points", reach=1, covering_radius=0, noise=rng.choice([0, radius * rng.random()]))
    own = Pairs.of(entries := cdist(points, points), entries, theorem, 2, True)
    every = Pairs.of_every_length(radius * 10 ** rng.uniform(-1, 1), theorem, 2)
    assert every.outer(radius, 3) >= own.outer(radius, 3) * (1 - 1e-13)
    assert every.holding(radius, 2 * radius, 3) >= own.holding(radius, 2 * radius, 3) * (1 - 1e-13)
