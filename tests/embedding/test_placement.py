import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets


@pytest.mark.parametrize("unit", [1, 1e-9])
def test_flat_data_is_placed_exactly(unit):
    distances = datasets.swiss_roll(300).distances * unit
    result = te.embed(distances[:40, :40])
    placed = result.place(distances[40:, :40])
    assert np.allclose(cdist(placed, placed), distances[40:, 40:], rtol=0, atol=1e-7 * unit)


@pytest.mark.parametrize("dimension", [None, 3])
def test_landmarks_extend_to_the_whole_sphere(dimension, measured):
    distances = datasets.sphere(600, "even").distances
    result = te.embed(distances[:150, :150], 0.7, n_components=dimension)
    placed = result.place(distances[:, :150])
    assert np.array_equal(placed[:150], result.points)
    whole = measured(placed, distances, 0.7)
    rows = distances[150:, :150]
    strains = (cdist(placed[150:], result.points) / rows) ** 2 - 1
    assert abs(strains[rows < 0.7]).max() <= 3 * result.distortion
    assert whole.distortion <= 0.07  # two new points know nothing of each other; the true points have 0.04
    assert whole.least_ratio >= 0.6


def test_rows_are_independent_and_may_omit_far_points():
    distances = datasets.sphere(130).distances
    result, rows = te.embed(distances[:100, :100]), distances[100:, :100]
    placed = result.place(rows)
    assert np.allclose(result.place(rows[7]), placed[7])
    assert np.allclose(result.place(np.where(rows < 1.6, rows, np.inf)), placed)
    assert np.allclose(result.place(np.where(rows < 0.8, rows, np.inf)), placed, atol=0.1)
    assert result.place(rows[:0]).shape == (0, result.dimension)


def test_a_single_anchor():
    assert abs(te.embed(np.zeros((1, 1))).place([2.0])) == pytest.approx(2)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 1]], "row of 3"),
        ([["a", "b", "c"]], "row of 3"),
        ([[1, 1, 1], [1]], "not a table"),
        ([[1, 1, 1], [1, np.nan, 1]], "row 1, column 1"),
        ([[1, 1, -1]], "row 0, column 2"),
        ([[1, 1, 1], [np.inf] * 3], "Row 1 has no finite"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(te.InputError, match=message):
        te.embed(1 - np.eye(3)).place(rows)
