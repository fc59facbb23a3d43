"""Each untrusted part is broken in turn. That may cost a certificate, but never gives a wrong one.

Refutation is switched off, since it would hide a hole in the core. Each test also shows that its sabotage
has teeth: without `decide` the answer would have been wrong, or at least the certificate is lost.
"""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import tda_embed as te
from tda_embed import proof
from tda_embed.certificate import verify
from tda_embed.core.theorems import Reach
from tda_embed.core.theorems.pairs import envelope
from tda_embed.core.theorems.theorem import Rung
from tda_embed.search import attempt, finer, proposal
from tda_embed.search.attempt import Attempt
from tda_embed.search.landmarks import FarthestPoints
from tests.oracles import smallest_ball

SHAPES = [te.datasets.circle(40, "even"), te.datasets.sphere(150, "even")]
ROUTES = [{}, {"embedder": None}, {"kind": "points"}]


@pytest.fixture(autouse=True)
def no_refutation(monkeypatch):
    for module, name in [
        (proposal, "first_witness"),
        (proposal, "find_dual_bound"),
        (proposal, "dual_bound_of"),
        (proof, "disagreement"),
        (verify, "first_witness"),
        (verify, "disagreement"),
    ]:
        monkeypatch.setattr(module, name, lambda *_: None)


def results():
    for shape, route in product(SHAPES, ROUTES):
        data = shape.points if route.get("kind") else shape.distances
        yield shape, data, te.certify(data, reach=1, covering_radius=shape.covering_radius, **route)


def believe_every_attempt(patch):
    """The search runs the check too, to know when to stop. A broken one would pass anything on."""
    patch.setattr(Attempt, "failure", None)
    patch.setattr(Attempt, "passes_at", lambda self, delta: True)


def landmarks_in_one_corner(patch):
    patch.setattr(FarthestPoints, "take", lambda self, count: np.argsort(self.sample.row(0))[:count])


def landmarks_that_are_not_the_measured_ones(patch):
    entries = FarthestPoints.entries
    patch.setattr(FarthestPoints, "entries", lambda self, count: 0.05 * entries(self, count))


def covering_radius_of_zero(patch):
    patch.setattr(FarthestPoints, "radius", lambda self, count: 0.0)


def covering_radius_of_no_other_point(patch):
    patch.setattr(FarthestPoints, "radius", lambda self, count: None)


def solver_that_flattens_after_its_check(patch):
    embedded = Attempt.embedded

    def flattened(self):
        found = embedded(self)
        if found.embedding is None:
            return found
        return replace(found, embedding=replace(found.embedding, points=found.embedding.points[:, :1]))

    patch.setattr(Attempt, "embedded", flattened)


def solver_that_collapses(patch):
    solve = attempt.solve
    patch.setattr(attempt, "solve", lambda *args: replace(found := solve(*args), points=0 * found.points))
    patch.setattr(Attempt, "failure", None)


def rungs_scaled_by(factor):
    def sabotage(patch):
        def scaled(theorem, pairs, delta):
            rungs = theorem.least_rungs(pairs, delta)
            return tuple(replace(rung, sigma=factor * rung.sigma) for rung in rungs)

        patch.setattr(attempt, "measured_rungs", scaled)
        patch.setattr(Attempt, "failure", None)
        patch.setattr(Attempt, "passes_at", lambda self, delta: delta < 0.6)

    return sabotage


def search_that_takes_one_landmark(patch):
    patch.setattr(proposal, "quickest_landmarks", lambda *args: Attempt.on_input(*args, 1).embedded())
    believe_every_attempt(patch)


def search_under_other_hypotheses(patch):
    fewest = proposal.quickest_landmarks
    patch.setattr(
        proposal,
        "quickest_landmarks",
        lambda order, theorem, route: fewest(order, theorem.restated(50, 0), route),
    )


SABOTAGES = {
    "landmarks: in one corner": landmarks_in_one_corner,
    "landmarks: other entries": landmarks_that_are_not_the_measured_ones,
    "covering radius: 0": covering_radius_of_zero,
    "covering radius: None": covering_radius_of_no_other_point,
    "solver: flattens": solver_that_flattens_after_its_check,
    "solver: collapses": solver_that_collapses,
    "rungs: too small": rungs_scaled_by(0.05),
    "rungs: too large": rungs_scaled_by(4),
    "search: one landmark": search_that_takes_one_landmark,
    "search: other hypotheses": search_under_other_hypotheses,
}


def test_every_case_certifies_when_nothing_is_broken():
    assert all((result.status, result.betti) == ("certified", shape.betti) for shape, _, result in results())


@pytest.mark.parametrize("name", SABOTAGES)
def test_no_wrong_certificate_comes_out(name, monkeypatch, tmp_path):
    SABOTAGES[name](monkeypatch)
    stopped_by_the_core, path = 0, tmp_path / "saved.json"
    for shape, data, result in results():
        assert result.betti in (None, shape.betti)
        assert result.hypotheses.reach == 1
        believed = result.persistence.betti(
            *(min(r.sigma, result.persistence.max_radius) for r in result.rungs)
        )
        if believed != shape.betti and result.reason.startswith("The interleaving does not hold"):
            stopped_by_the_core += 1
            result.save(path)
            path.write_text(
                json.dumps(json.loads(path.read_text()) | {"status": "certified", "betti": believed})
            )
            assert "does not hold" in te.verify(path, data).reason
    assert stopped_by_the_core >= 2


def test_margins_that_are_too_wide_are_not_reported(monkeypatch):
    honest = [result.margins for _, _, result in results()]
    assert all(each.reach < 0.9 and each.covering_radius > 0.5 for each in honest)
    least_rungs = Reach.least_rungs
    monkeypatch.setattr(finer, "_smaller_scales", lambda t, *_: [t.restated(0.01, t.covering_radius)])
    monkeypatch.setattr(finer, "_larger_covering_radii", lambda t, *_: [t.restated(t.scale, 5.0)])
    monkeypatch.setattr(finer, "stays_below_scale", lambda *_: True)

    def those_of_the_stated_hypotheses(self, pairs, delta):
        return least_rungs(self.restated(1, 0), pairs, min(delta, 0.6))

    monkeypatch.setattr(Reach, "least_rungs", those_of_the_stated_hypotheses)
    proved = [(shape, result) for shape, _, result in results() if result.betti]
    assert len(proved) >= 2
    for shape, result in proved:
        assert len(result.evidence.finer.variants) == 2
        assert vars(result.margins) == {"reach": 1, "covering_radius": shape.covering_radius}


@pytest.mark.parametrize("change", [{"noise": 0.0}, {"covering_radius": 0.0}], ids=str)
def test_margins_that_rest_on_stronger_hypotheses_are_not_reported(monkeypatch, change):
    options = {"reach": 1, "covering_radius": 0.2, "noise": 0.03, "embedder": None}
    honest = te.certify(SHAPES[0].distances, **options).margins

    def flattering(order, count, claim):
        return finer.finer_claim(order, count, replace(claim, theorem=replace(claim.theorem, **change)))

    monkeypatch.setattr("tda_embed.margins.finer_claim", flattering)
    assert te.certify(SHAPES[0].distances, **options).margins.reach == 1 > honest.reach


def test_margins_are_of_the_same_betti_numbers():
    """With a false reach one landmark gives a point. The finer ones see the sphere, at a smaller reach."""
    result = te.certify(SHAPES[1].points, kind="points", reach=3, covering_radius=0.3)
    assert (result.betti, result.evidence.finer.variants[0].betti) == ((1, 0, 0), (1, 0, 1))
    assert result.margins.reach == 3


def test_a_search_that_writes_on_its_sample(monkeypatch):
    def fewest(order, *rest, honest=proposal.quickest_landmarks):
        order.sample.approximate = False
        return honest(order, *rest)

    monkeypatch.setattr(proposal, "quickest_landmarks", fewest)
    graph = te.neighbour_geodesics(SHAPES[0].points, 4)
    assert te.certify(graph, reach=1, covering_radius=0.1).status in ("estimated", "inconclusive")
    assert graph.approximate


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("cliques.batch_size", -1),
        ("cliques.estimated_cliques", [0, 0, 0, 0]),
        ("complex.is_worth_thinning", True),
        ("diagrams.is_too_large_to_store", True),
    ],
)
def test_forecasts_of_memory_change_no_answer(monkeypatch, name, value):
    monkeypatch.setattr(f"tda_embed.core.ranks.{name}", lambda *_: value)
    assert all(result.betti == shape.betti for shape, _, result in results())


@pytest.mark.parametrize("slope", [-5.0, 0.0, 0.3, 7.0, np.nan])
def test_any_slope_of_the_envelope_is_safe(slope, monkeypatch):
    monkeypatch.setattr("tda_embed.core.theorems.pairs.majorant_slope", lambda *_: slope)
    rng = np.random.default_rng(0)
    for before in rng.normal(size=(20, 4, 3)):
        after = before + rng.normal(size=before.shape)
        bound = envelope(pdist(before), pdist(after), smallest_ball(before), (3 / 8) ** 0.5)
        assert not bound * (1 + 1e-9) < smallest_ball(after)
    assert np.isnan(bound) == np.isnan(slope)


def test_rungs_that_are_not_numbers(monkeypatch):
    monkeypatch.setattr(Attempt, "rungs", (Rung(np.nan, 0.5, np.nan),) * 2)
    believe_every_attempt(monkeypatch)
    assert [result.status for _, _, result in results()] == ["inconclusive"] * 6
