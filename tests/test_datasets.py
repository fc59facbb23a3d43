from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets
from tda_embed.core.theorems.reach import least_chord

SHAPES = [getattr(datasets, name) for name in datasets.__all__ if name not in ("Shape", "product")]
SHAPES += [
    partial(datasets.flat_torus, dimension=3),
    partial(datasets.sphere, dimension=4),
    partial(datasets.projective_space, dimension=4),
    partial(datasets.product, [datasets.circle, datasets.sphere]),
    partial(datasets.product, [datasets.segment, datasets.klein_bottle]),
]


@pytest.mark.parametrize("make", SHAPES)
def test_chords_lie_between_the_bounds_that_the_reach_gives(make):
    shape = make(700, random_state=1)
    chords = cdist(shape.points, shape.points)
    assert (chords <= shape.distances + 1e-9).all()
    assert (chords >= least_chord(shape.distances, shape.reach) - 1e-9).all()
    if shape.reach < np.inf:
        assert (chords < least_chord(shape.distances, 1.1 * shape.reach) - 1e-9).any()


@pytest.mark.parametrize("make", SHAPES)
@pytest.mark.parametrize("sampling", ["random", "even"])
def test_the_covering_radius_is_what_a_dense_sample_finds(make, sampling):
    shape, dense = make(40, sampling), make(30_000, random_state=2)
    both = replace(shape, parameters=np.vstack([shape.parameters, dense.parameters]))
    found = both.distances_from(slice(40)).min(axis=0).max()
    assert found <= shape.covering_radius <= 1.12 * found


@pytest.mark.parametrize(
    ("make", "size"), [(datasets.sphere, 300), (datasets.projective_space, 300), (datasets.klein_bottle, 900)]
)
def test_branch_and_bound_agrees_with_the_exact_covering_radius(make, size):
    shape = make(size)
    assert shape.covering_radius <= datasets.Shape._largest_gap(shape) <= 1.03 * shape.covering_radius


def test_the_covering_radius_of_a_grid_is_half_the_diagonal_of_a_cell():
    assert 1 <= datasets.flat_torus(4**3, "even", dimension=3).covering_radius / (3**0.5 * np.pi / 4) <= 1.03


def test_the_factors_of_a_product_are_independent():
    torus = datasets.product([datasets.circle, datasets.circle], 2000)
    assert (torus.betti, torus.dimension, torus.volume) == ((1, 2, 1), 2, pytest.approx(4 * np.pi**2))
    assert torus.covering_radius < 0.35


@pytest.mark.parametrize(("size", "sampling"), [(0, "random"), (5, "grid")])
def test_bad_arguments(size, sampling):
    with pytest.raises(te.InputError):
        datasets.sphere(size, sampling)
