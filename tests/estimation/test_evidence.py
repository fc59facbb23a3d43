"""p-values, and taking a candidate."""

import pickle

import numpy as np
import pytest

import tda_embed as te
from benchmarks import calibrate
from tda_embed.estimation.null import Null


def test_the_table_matches_fresh_draws_from_the_null():
    """It fails when a view is changed and the table is not made again."""
    beyond = []
    for shape in range(len(calibrate.FILLED)):
        for seed in range(1000, 1008):
            for row, size, value in calibrate.simulated(shape, 110, seed):
                view, statistic, degree = row.split()
                if value > -np.inf and (null := Null.of(view, statistic, int(degree), size)):
                    beyond.append(value > null.start)
    assert len(beyond) > 400
    assert 0.04 < np.mean(beyond) < 0.15


def test_p_values_are_not_too_small_on_shapes_that_the_null_has_not_seen():
    least = []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        points = [rng.dirichlet(np.ones(3), 80), rng.laplace(size=(80, 3)), rng.beta(2, 2, (80, 4))][seed % 3]
        least.append(te.certify(points, kind="points").estimate.features[0].p_value)
    assert np.mean(np.array(least) <= 0.05) <= 0.05
    assert min(least) < 1


def test_a_tail_and_its_inverse():
    null = Null(start=2, mean_excess=0.5)
    assert null.chance(np.array([-np.inf, np.nan, 0, 2, null.value(1e-4)])) == pytest.approx(
        [1, 1, 1, 0.1, 1e-4]
    )


@pytest.fixture(scope="module")
def open_question():
    angles = np.linspace(0.2, 2 * np.pi - 0.2, 300)
    return te.certify(np.column_stack([np.cos(angles), np.sin(angles)]), kind="points")


def test_features_come_strongest_first(open_question):
    features = open_question.estimate.features
    assert [feature.p_value for feature in features] == sorted(feature.p_value for feature in features)
    assert (features[0].degree, features[0].accepted, features[0].bridges_gap) == (1, False, True)


def test_a_candidate_can_be_accepted_and_the_result_says_so(open_question, tmp_path):
    with pytest.raises(te.NotCertifiedError):
        open_question.cycles(1)
    taken = pickle.loads(pickle.dumps(open_question)).accept([1, 1, 0])
    assert (taken.status, taken.betti, taken.estimate.chosen_by) == ("estimated", (1, 1, 0), "user")
    assert (open_question.status, open_question.estimate.chosen_by) == ("inconclusive", "evidence")
    assert "You chose" in str(taken)
    assert taken.estimate.features[0].accepted
    assert (len(taken.cycles(1)), taken.circular_coordinates().shape) == (1, (300, 1))
    assert (taken.over(3).betti, taken.over(3).estimate.chosen_by) == ((1, 1, 0), "user")
    assert taken.accept((1, 0, 0)).betti == (1, 0, 0)
    taken.save(tmp_path / "taken.json")
    assert "You chose" in te.read_certificate(tmp_path / "taken.json").reason


def test_only_a_candidate_of_an_estimate_can_be_accepted(open_question):
    with pytest.raises(te.InputError, match=r"not one of the candidates, which are \(1, 0, 0\)"):
        open_question.accept((1, 7, 0))
    with pytest.raises(te.InputError, match="Betti numbers of a candidate"):
        open_question.accept(1)
    with pytest.raises(te.InputError, match="Only an estimate"):
        te.certify(te.datasets.circle(9).distances, reach=1, covering_radius=2).accept((1, 1, 0))


@pytest.mark.parametrize("max_degree", [0, 1, 3])
def test_other_degrees(max_degree):
    points = te.datasets.circle(200, "even").points
    assert te.certify(points, kind="points", max_degree=max_degree).betti == (1, 1, 0, 0)[: max_degree + 1]


@pytest.mark.parametrize("size", [21, 24, 48])
def test_the_spheres_that_rips_leaves_of_a_polygon_are_no_voids(size):
    assert te.certify(te.datasets.circle(size, "even").distances).betti == (1, 1, 0)
