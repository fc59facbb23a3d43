import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets
from tda_embed.core.theorems.reach import least_chord

SHAPES = [getattr(datasets, name) for name in datasets.__all__ if name != "Shape"]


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
    both = type(shape)(np.vstack([shape.parameters, dense.parameters]), 1, (), 1, 1)
    found = both.distances_from(slice(40)).min(axis=0).max()
    assert found <= shape.covering_radius <= 1.12 * found


@pytest.mark.parametrize(("size", "sampling"), [(0, "random"), (5, "grid")])
def test_bad_arguments(size, sampling):
    with pytest.raises(te.InputError):
        datasets.sphere(size, sampling)
