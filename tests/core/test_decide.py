"""`decide` believes nothing of a claim, and nothing else says "certified"."""

import ast
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf, nan, pi
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import tda_embed as te
from tda_embed.core import Claim, decide
from tda_embed.core.entries import farthest_entry
from tda_embed.core.ranks import diagrams
from tda_embed.core.theorems import Reach
from tda_embed.core.theorems.theorem import Rung
from tda_embed.input import as_sample

PACKAGE = Path(te.__file__).parent
SPHERE = te.datasets.sphere(120, "even")


@pytest.fixture(scope="module", params=["sdp", None], ids=["Čech", "Rips"])
def honest(request):
    result = te.certify(SPHERE.distances, reach=1, covering_radius=0.3, embedder=request.param)
    claim = Claim(
        theorem=result.hypotheses,
        rungs=result.rungs,
        landmarks=result.landmarks,
        coordinates=result.coordinates,
        filtration=result.persistence.filtration,
        max_degree=2,
        field=2,
    )
    return result.sample, claim


def test_a_true_claim_is_certified_over_every_field(honest):
    verdict = decide(*honest)
    assert (verdict.status, verdict.betti, verdict.over(0).betti) == ("certified", (1, 0, 1), (1, 0, 1))


@dataclass(frozen=True, kw_only=True)
class Credulous(Reach):
    def check(self, pairs, delta, rungs):
        return None


def one_landmark(claim):
    rungs = (Rung(0.31, 0, 0), Rung(0.32, 0, 0))
    return replace(claim, landmarks=np.array([0]), coordinates=None, filtration="rips", rungs=rungs)


def assuming(claim, **changes):
    return replace(claim, theorem=replace(claim.theorem, **changes))


FORGERIES = {
    "a single landmark": (one_landmark, "σ″₁ ≥ δ fails"),
    "less rounding": (lambda claim: assuming(claim, rounding=0), "more exact entries"),
    "another kind": (lambda claim: assuming(claim, kind="euclidean"), "another kind of input"),
    "Čech on a matrix": (
        lambda claim: replace(claim, coordinates=None, filtration="cech"),
        "needs coordinates",
    ),
    "an unlisted theorem": (
        lambda claim: replace(one_landmark(claim), theorem=Credulous(**vars(claim.theorem))),
        "not one of the theorems",
    ),
    "NaN radii": (lambda claim: replace(claim, rungs=(Rung(nan, 0, nan),) * 2), "does not hold"),
    "radii that vanish when squared": (
        lambda claim: replace(claim, rungs=(Rung(0.6, 1e-200, 0.7),) * 2),
        "can be squared",
    ),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_false_claim_is_inconclusive(honest, name):
    forge, reason = FORGERIES[name]
    verdict = decide(honest[0], forge(honest[1]))
    assert (verdict.status, verdict.betti, verdict.over(3).betti) == ("inconclusive", None, None)
    assert reason in verdict.reason


def test_unknown_distances_cannot_be_claimed_to_be_infinite():
    known = te.graph_distances(
        csr_array(np.where(SPHERE.distances < 0.2, SPHERE.distances, 0)), "beyond", 0.2
    )
    theorem, rungs = Reach(reach=1, covering_radius=0.3, rounding=1e-9), (Rung(0.31, 0, 0), Rung(0.32, 0, 0))
    claim = Claim(
        theorem=theorem,
        rungs=rungs,
        landmarks=np.arange(120),
        coordinates=None,
        filtration="rips",
        max_degree=0,
        field=2,
    )
    assert "more exact entries" in decide(known, claim).reason
    assert "does not hold" in decide(known, assuming(claim, cutoff=0.2)).reason


@pytest.mark.parametrize(
    "changes",
    [
        {"landmarks": np.array([0, 0])},
        {"landmarks": np.array([-1])},
        {"coordinates": np.zeros((2, 2))},
        {"filtration": "alpha"},
        {"field": 4},
        {"max_degree": -1},
    ],
    ids=str,
)
def test_a_malformed_claim_raises(honest, changes):
    with pytest.raises(te.InputError):
        decide(honest[0], replace(honest[1], **changes))


@pytest.mark.parametrize(
    "changes", [{"reach": 1e308}, {"reach": 0}, {"noise": -1}, {"covering_radius": nan}, {"cutoff": nan}]
)
def test_hypotheses_that_the_arithmetic_cannot_bear_are_refused(changes):
    with pytest.raises(te.InputError):
        Reach(**{"reach": 1, "covering_radius": 0.1, **changes})


@pytest.mark.parametrize("number", [np.float32, np.longdouble, Fraction, float])
def test_radii_and_hypotheses_of_any_type_are_worked_on_in_float64(number):
    circle = te.datasets.circle(22, "even")
    sample, sigma = as_sample(circle.distances), number(pi / 22)
    theorem = Reach(reach=number(1), covering_radius=pi / 22, rounding=number(1e-12))
    assert {type(theorem.reach), type(theorem.rounding)} == {float}
    for first, betti in ((sigma, None), (number(1) / 5, (1, 1))):
        rungs = (Rung(0.15, first, 0.21), Rung(0.22, number(1) / 4, 0.3))
        claim = Claim(
            theorem=theorem,
            rungs=rungs,
            landmarks=np.arange(22),
            coordinates=None,
            filtration="rips",
            max_degree=1,
            field=2,
            variants=((number(1), 0.145, rungs),),
        )
        verdict = decide(sample, claim)
        assert verdict.betti in (betti, (1, 1))
        assert verdict.variants[0].betti == verdict.betti
    assert verdict.betti == (1, 1)


def test_the_bars_behind_a_verdict_cannot_be_changed(honest):
    with pytest.raises(ValueError, match="read-only"):
        decide(*honest).diagrams.over(2)[2][:] = 0


def test_each_variant_is_decided_by_itself(honest):
    sample, claim = honest
    variants = ((2.0, 0.1, claim.rungs), (0.2, 0.3, claim.rungs), (1.0, inf, claim.rungs))
    verdict = decide(sample, replace(claim, variants=variants))
    assert [each.betti for each in verdict.variants[1:]] == [None, None]
    assert [each.claim.theorem.reach for each in verdict.variants] == [2, 0.2, 1]
    assert (
        verdict.betti == decide(sample, replace(claim, variants=((1.0, 0.2, claim.rungs),))).variants[0].betti
    )


@pytest.mark.parametrize(("field", "betti", "engine"), [(2, (1, 1, 1), "ripser"), (257, (1, 0, 0), "native")])
def test_a_rips_complex_too_large_to_store_goes_to_ripser_if_it_can(
    field, betti, engine, monkeypatch, tmp_path
):
    monkeypatch.setattr("tda_embed.runtime.forecast._MOST_STORED", 0)
    calls, ripser = [], diagrams.by_ripser
    monkeypatch.setattr(diagrams, "by_ripser", lambda *args: calls.append(args) or ripser(*args))
    shape = te.datasets.projective_plane(150, "even")
    result = te.certify(shape.distances, reach=0.5, covering_radius=0.18, embedder=None, field=field)
    result.save(tmp_path / "saved.json")
    assert (result.betti, te.read_certificate(tmp_path / "saved.json").engine) == (betti, engine)
    assert len(calls) == (engine == "ripser")
    assert te.verify(tmp_path / "saved.json", shape.distances).ok


def test_our_engine_is_a_second_opinion_on_ripser_if_it_is_chosen(monkeypatch):
    monkeypatch.setattr("tda_embed.runtime.forecast._MOST_STORED", 0)
    monkeypatch.setattr(diagrams, "by_ripser", lambda *_: [np.array([[0, inf]]), *np.zeros((2, 0, 2))])
    monkeypatch.setattr("tda_embed.proof.disagreement", lambda *_: None)
    result = te.certify(SPHERE.distances, reach=1, covering_radius=0.3, embedder=None, engine="native")
    assert (result.status, "'native' gives (1, 0, 1)" in result.reason) == ("inconclusive", True)


@given(st.integers(0, 10**6), st.sampled_from(["points", "euclidean"]), st.sampled_from([1e-50, 1, 1e50]))
def test_the_cover_is_the_largest_distance_to_a_nearest_landmark(seed, kind, scale):
    rng = np.random.default_rng(seed)
    points = scale * rng.normal(size=(40, rng.integers(1, 30)))
    matrix, landmarks = np.linalg.norm(points[:, None] - points, axis=2), rng.permutation(40)[: seed % 39 + 1]
    sample = as_sample(points if kind == "points" else matrix, kind)
    assert farthest_entry(sample, landmarks) == pytest.approx(matrix[landmarks].min(axis=0).max(), 1e-13, 0)
    assert farthest_entry(sample, np.arange(40)) is None


def test_the_cover_of_many_points_misses_none():
    points = np.random.default_rng(0).random((23_456, 2))
    for place in (0, 4691, 4692, 23_455):
        moved = points.copy()
        moved[place] = 50
        assert farthest_entry(as_sample(moved, "points"), np.arange(1, 9)) > 69


def test_outside_the_core_the_status_certified_is_only_ever_compared_with():
    made = []
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        compared = {id(side) for n in ast.walk(tree) if isinstance(n, ast.Compare) for side in n.comparators}
        for node in ast.walk(tree):
            named = isinstance(node, ast.Attribute) and node.attr == "CERTIFIED" and id(node) not in compared
            if named or (isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Status"):
                made.append(path.relative_to(PACKAGE).as_posix())
    assert made == ["core/decision.py"]
