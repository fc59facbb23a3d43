import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from benchmarks.messy import FAMILIES, case
from tda_embed import datasets

DRAW = {family.name: family.draw for family in FAMILIES}


def drawn(name, size):
    return DRAW[name](np.random.default_rng(11), size)


def test_generated_data_is_mostly_right_and_never_wrong():
    answers = [
        (te.certify(each.points, kind="points").betti, each.family.betti)
        for each in (case(number, seed=3, most=600) for number in range(23))
    ]
    assert [pair for pair in answers if pair[0] not in (None, pair[1])] == []
    assert sum(found is not None for found, _ in answers) >= 18


def test_an_estimate_gives_its_range_and_hypotheses_that_certify():
    distances = datasets.sphere(300).distances
    result = te.certify(distances)
    (start, stop), estimate = result.estimate.radii, result.estimate
    assert (result.status, result.betti, result.hypotheses) == ("estimated", (1, 0, 1), None)
    assert stop > 2 * start
    assert te.persistence(distances, max_radius=0.6).betti(start, 0.6) == (1, 0, 1)
    assert (
        te.certify(distances, reach=estimate.reach, covering_radius=estimate.covering_radius).status
        == "certified"
    )
    assert f"reach ≥ {estimate.reach:g}" in str(result)
    with pytest.raises(te.NotCertifiedError):
        te.certify(distances, require="certified")


@pytest.mark.parametrize("given", [{"reach": 1}, {"covering_radius": 0.45}])
def test_one_hypothesis_is_used_and_the_other_estimated(given):
    result = te.certify(datasets.sphere(300).distances, **given)
    assert (result.status, result.betti) == ("estimated", (1, 0, 1))
    assert all(getattr(result.estimate, name) == value for name, value in given.items())


def test_two_readings_compete_until_a_hypothesis_chooses():
    angles = np.linspace(0.12, 2 * np.pi - 0.12, 500)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    result = te.certify(arc, kind="points")
    assert (result.status, result.betti) == ("inconclusive", None)
    assert [candidate.betti for candidate in result.estimate.candidates][:2] == [(1, 0, 0), (1, 1, 0)]
    assert "(1, 1, 0) from radius" in str(result)
    assert te.certify(arc, kind="points", covering_radius=0.01).betti == (1, 0, 0)
    assert te.certify(arc, kind="points", reach=1).betti == (1, 1, 0)


def test_a_reach_that_no_feature_allows_is_not_read_as_a_point():
    assert te.certify(datasets.circle(300).distances, reach=3).status == "inconclusive"


@pytest.mark.parametrize("make", [datasets.sphere, datasets.flat_torus, datasets.projective_plane])
def test_thin_evidence_is_never_a_wrong_answer_and_more_settles_it(make):
    def answers(size):
        return [te.certify(make(size, random_state=seed).distances).betti for seed in range(4)]

    truth = make(3).betti
    assert answers(15) == [None] * 4
    assert {*answers(40), *answers(70)} <= {None, truth}
    assert set(ample := answers(200)) <= {None, truth}
    assert ample.count(truth) >= 3


def test_outliers_are_listed_by_name():
    points = te.Points(
        np.vstack([drawn("circle", 300), [[0, 0], [3, 3]]]), [*map(str, range(300)), "centre", "far"]
    )
    result = te.certify(points)
    assert (result.betti, result.estimate.outliers.tolist()) == ((1, 1, 0), [300, 301])
    assert "'centre'" in str(result)
    assert result.estimate.reach is None
    assert result.circular_coordinates().shape == (302, 1)


def test_a_dissimilarity_that_is_no_metric_gets_a_remark():
    result = te.certify(datasets.circle(100).distances ** 1.2)
    assert (result.status, result.betti) == ("estimated", (1, 1, 0))
    assert "not quite a metric" in result.estimate.remarks[0]


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_scale_repeats_and_separate_pieces_change_nothing(scale):
    circle = drawn("circle", 80)
    repeated = scale * np.repeat(circle, 6, axis=0)
    assert te.certify(repeated, kind="points").betti == (1, 1, 0)
    matrix, far = scale * cdist(circle, circle), np.full((80, 80), np.inf)
    assert te.certify(np.block([[matrix, far], [far, matrix]])).betti == (2, 2, 0)


@pytest.mark.parametrize("size", [1, 7])
def test_one_place(size):
    assert te.certify(np.zeros((size, size))).betti == (1, 0, 0)


def test_geodesics_through_a_neighbour_graph():
    result = te.certify(te.neighbour_geodesics(drawn("cylinder", 400)))
    assert (result.status, result.betti, result.estimate.reach) == ("estimated", (1, 1, 0), None)
    assert "only approximates" in result.estimate.remarks[0]


def test_a_matrix_with_no_shape_gets_an_answer():
    """Its reduction fills in without end, unless the estimate falls back on fewer landmarks."""
    upper = np.triu(np.random.default_rng(0).random((250, 250)), 1)
    assert te.certify(upper + upper.T).betti in (None, (1, 0, 0))


def test_a_covering_radius_near_the_limit_is_still_found():
    found = te.certify(datasets.flat_torus(120, "even").distances, reach=1).estimate
    assert (found.reach, 0.55 < found.covering_radius < 0.63) == (1, True)


def test_a_sparse_sphere_beside_a_dense_circle_is_no_clutter():
    assert te.certify(case(84, seed=9001).points, kind="points").betti == (2, 1, 1)
