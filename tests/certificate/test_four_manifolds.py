"""Shapes beyond surfaces, which only the alpha complex puts within reach."""

import pickle
import re
from functools import partial

import numpy as np
import pytest

import tda_embed as te
from tda_embed import datasets
from tda_embed.core import Claim, decide

S4, S5 = (partial(datasets.sphere, dimension=k) for k in (4, 5))
slow = partial(pytest.param, marks=pytest.mark.slow)


def certified(shape, data=None, **options):
    stated = {"reach": shape.reach, "covering_radius": shape.covering_radius, "max_degree": shape.dimension}
    return te.certify(te.Points(shape.points) if data is None else data, **stated | options)


@pytest.mark.parametrize(
    ("make", "size", "products"),
    [
        (S4, 600, {}),
        (datasets.projective_space, 2000, {(1, 1): 1, (1, 2): 1}),
        (partial(datasets.flat_torus, sampling="even", dimension=3), 8**3, {(1, 1): 3, (1, 2): 1}),
        slow(S5, 1500, {}),
        (partial(datasets.product, [datasets.circle, datasets.sphere]), 2500, {(1, 2): 1}),
        slow(datasets.complex_projective_plane, 6000, {(2, 2): 1}),
    ],
)
def test_betti_numbers_and_cup_products(make, size, products):
    result = certified(shape := make(size))
    assert (result.status, result.betti) == ("certified", shape.betti)
    assert result.complex.rule == "alpha" or size == 8**3  # few cliques of a grid are redundant
    ring = result.ring
    assert {degrees: ring.cup_rank(*degrees) for degrees in products} == products


def test_a_geodesic_matrix_goes_through_the_embedding(tmp_path):
    shape = S4(1500)
    result = certified(shape, shape.distances)
    assert (result.betti, result.complex.rule, result.persistence.filtration) == (
        shape.betti,
        "alpha",
        "cech",
    )
    assert result.embedding is not None
    result.save(tmp_path / "sphere.json")
    assert te.verify(tmp_path / "sphere.json", shape.distances).betti == shape.betti


@pytest.fixture(scope="module")
def torus():
    shape = datasets.flat_torus(1500)
    return shape, certified(shape, landmarks=700)


def test_loops_angles_and_graph_come_from_the_alpha_complex(torus):
    shape, result = torus
    assert result.complex.rule == "alpha"
    assert pickle.loads(pickle.dumps(result)).name(2)[0].name == "torus"
    steps = [np.diff(shape.parameters[[*loop, loop[0]]], axis=0) for loop in result.cycles()]
    windings = [((each + np.pi) % (2 * np.pi) - np.pi).sum(axis=0) / (2 * np.pi) for each in steps]
    assert abs(np.linalg.det(windings)) == pytest.approx(1)
    for angle in result.circular_coordinates().T:
        true = np.hstack([shape.parameters, -shape.parameters])
        assert np.abs(np.exp(1j * (angle[:, None] - true)).mean(axis=0)).max() > 0.98
    edges = [data for *_, data in result.to_networkx().edges(data=True)]
    assert all(each["weight"] / 2 <= each["radius"] * (1 + 1e-12) for each in edges)


@pytest.mark.parametrize("options", [{"filtration": "alpha"}, {"engine": "gudhi"}])
def test_other_choices_agree(torus, options):
    pytest.importorskip("gudhi")
    assert certified(torus[0], landmarks=700, **options).betti == (1, 2, 1)


def test_more_landmarks_than_have_room_for_their_pairs(tmp_path):
    shape = datasets.flat_torus(5000)
    result = certified(shape, landmarks=5000, max_memory="200MB")
    assert result.betti == (1, 2, 1)
    result.save(tmp_path / "torus.json")
    verify = partial(te.verify, tmp_path / "torus.json", shape.points, max_memory="200MB")
    assert (verify().ok, verify(reach=0.2).ok, verify(covering_radius=0.5).ok) == (True, False, False)


def test_radii_that_pass_only_on_the_landmarks_own_pairs_are_certified():
    """Certificates that were saved with such radii must verify."""
    sample = te.Points(datasets.circle(400, "even").points)
    result = te.certify(sample, reach=1, covering_radius=0.008, landmarks=300)
    theorem, landmarks = result.hypotheses, np.arange(400)
    pairs = te.core.theorems.pairs.Pairs.of(entries := sample.among(landmarks), entries, theorem, 2, True)
    rungs = theorem.least_rungs(pairs, theorem.landmark_radius(None))
    assert theorem.check(pairs.of_every_length(0.008, theorem, 2), 0.008, rungs) is not None
    options = {"coordinates": None, "filtration": "cech", "max_degree": 2, "field": 2}
    options["variants"] = ((1, 0.008, theorem.least_rungs(pairs.of_every_length(0.02, theorem, 2), 0.02)),)
    assert decide(sample, Claim(theorem=theorem, rungs=rungs, landmarks=landmarks, **options)).betti == (
        1,
        1,
        0,
    )


def test_the_advice_works_when_rounding_rules_out_the_alpha_complex():
    points = np.pad(datasets.sphere(1000).points * [1, 2, 3], ((0, 0), (0, 5)))
    points = np.vstack([points, points[0] + 1e-9])
    call = partial(te.persistence, points, kind="points", max_radius=0.5, max_memory="30MB")
    for name, value in advice_of(call).items():
        assert call(**{name: value}).betti(0)[0] == 1001


def advice_of(call):
    with pytest.raises(te.BudgetError, match="It would fit with") as refusal:
        call()
    return {
        name: eval(value) for name, value in re.findall(r"(max_\w+)=('\w.*?'|[\d.]*\d)", str(refusal.value))
    }


def test_the_advice_of_a_refused_certificate_works():
    call = partial(certified, shape := datasets.projective_space(2000), max_memory="10MB")
    advice = advice_of(call)
    assert set(advice) == {"max_degree", "max_memory"}
    for name, value in advice.items():
        betti = call(**{name: value}).betti
        assert betti == shape.betti[: len(betti)]


@pytest.mark.parametrize("filtration", ["cech", "rips"])
def test_the_advice_of_refused_diagrams_works(filtration):
    points = np.random.default_rng(0).random((120, 7))
    call = partial(
        te.persistence, points, kind="points", filtration=filtration, max_degree=3, max_memory="20MB"
    )
    advice = advice_of(call)
    assert set(advice) == {"max_radius", "max_degree", "max_memory"}
    for name, value in advice.items():
        assert call(**{name: value}).betti(0)[0] == 120
