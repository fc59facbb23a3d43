"""The evidence under stated hypotheses. This is the only place that says "certified"."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.certificate.advice import why_inconclusive
from tda_embed.certificate.attempt import BYTES_PER_ENTRY, Attempt, Route
from tda_embed.certificate.hypotheses import Hypotheses, is_unbounded
from tda_embed.certificate.refutation import Witness
from tda_embed.certificate.refutation.dual_search import find_dual_bound
from tda_embed.certificate.refutation.gaps import Gap, gap
from tda_embed.certificate.refutation.ranks import FinerCheck, Margins, Reading, disagreement, finer_check
from tda_embed.certificate.refutation.triangles import EVERY_TRIPLE_UP_TO, FINE_LANDMARKS, broken_triangle
from tda_embed.certificate.search import search, with_landmarks
from tda_embed.certificate.verdict import Status, Verdict
from tda_embed.cohomology import Persistence
from tda_embed.complex import FilteredComplex, build_complex
from tda_embed.input.sample import Sample
from tda_embed.landmarks import FarthestPoints
from tda_embed.runtime import registry

_MOST_FINE_LANDMARKS = 3000


@dataclass(frozen=True, eq=False)
class Proof:
    """An attempt, with whatever speaks against its hypotheses."""

    sample: Sample
    attempt: Attempt
    complex: FilteredComplex
    witness: Witness | None
    finer: FinerCheck | None
    landmarks_given: bool

    def verdict(self, field: int) -> Verdict:
        attempt, route, hypotheses = self.attempt, self.attempt.route, self.attempt.hypotheses
        engine = route.engine if registry.built_in_name("engine", route.engine) else None
        bars = Persistence(self.complex, self.complex.rule, field, engine)
        radii = (attempt.rungs[0].sigma, attempt.rungs[1].sigma)
        readings = self.finer.readings(field) if self.finer else []
        if attempt.failure is None and (self.witness is None or self.finer):
            readings.insert(0, Reading(bars.betti(*radii), len(attempt.landmarks), radii))
        if witness := disagreement(readings) or self.witness:
            if is_unbounded(self.sample, hypotheses):
                reason = witness.explain(self.sample)[:-1] + " (or the neighbour graph's error is to blame)."
                return Verdict(status=Status.INCONCLUSIVE, reason=reason, persistence=bars)
            return Verdict(
                status=Status.REFUTED, reason=witness.explain(self.sample), persistence=bars, witness=witness
            )
        if attempt.failure is not None:
            reason = why_inconclusive(attempt, self.sample.size, self.landmarks_given)
            return Verdict(status=Status.INCONCLUSIVE, reason=reason, persistence=bars)
        betti, theirs = bars.betti(*radii), self._by_plugins(field) or bars
        if theirs.betti(*radii) != betti:
            reason = (
                f"The filtration {theirs.filtration!r} with the engine {theirs.engine!r} gives "
                f"{theirs.betti(*radii)}, but the built-in ones give {betti}: leave the plugin out."
            )
            return Verdict(status=Status.INCONCLUSIVE, reason=reason, persistence=theirs)
        if is_unbounded(self.sample, hypotheses):
            reason = "The check passes, but a neighbour graph only approximates geodesics: state its error as noise."
            return Verdict(status=Status.ESTIMATED, reason=reason, persistence=theirs, betti=betti)
        reason = (
            f"The interleaving closes (σ′₂ = {attempt.rungs[1].sigma_prime:.4g} < α = {hypotheses.reach:g}), "
            "so these are the shape's Betti numbers unless a hypothesis is false."
        )
        margins = self.finer.margins if self.finer else Margins(hypotheses.reach, hypotheses.covering_radius)
        return Verdict(
            status=Status.CERTIFIED, reason=reason, persistence=theirs, betti=betti, margins=margins
        )

    def _by_plugins(self, field: int) -> Persistence | None:
        route = self.attempt.route
        our_engine = route.engine is None or registry.built_in_name("engine", route.engine)
        if our_engine and registry.built_in_name("filtration", route.filtration):
            return None
        # A copy, so that nothing a plugin writes can reach the complex that confirms it.
        theirs = build_complex(deepcopy(self.complex.graph), route.max_degree + 1, route.filtration)
        return Persistence(theirs, registry.name_of("filtration", route.filtration), field, route.engine)


def gather_proof(
    sample: Sample, hypotheses: Hypotheses, route: Route, landmarks: int | Integers | None
) -> Proof:
    """Close the certificate if it can be closed, and try every rule of refutation."""
    order = FarthestPoints(sample, landmarks) if isinstance(landmarks, np.ndarray) else FarthestPoints(sample)
    affordable = min(sample.size, max(int((route.budget.limit / BYTES_PER_ENTRY) ** 0.5), 1))
    witness: Witness | None = broken_triangle(order, hypotheses)
    if witness is not None:
        attempt = with_landmarks(order, hypotheses, route, min(affordable, 100))
    elif landmarks is None:
        attempt = search(order, hypotheses, route)
    else:
        count = len(landmarks) if isinstance(landmarks, np.ndarray) else min(landmarks, sample.size)
        attempt = with_landmarks(order, hypotheses, route, count).embedded()
    fine = min(affordable, int(np.clip(4 * len(attempt.landmarks), FINE_LANDMARKS, _MOST_FINE_LANDMARKS)))
    finer = None
    if witness is None:
        whole = sample.kind != "points" and sample.size <= min(EVERY_TRIPLE_UP_TO, affordable)
        witness = _gap(order, hypotheses, None if whole else fine)
    if witness is None:
        finer = finer_check(order, fine, hypotheses, route.max_degree, route.budget)
        witness = find_dual_bound(order, attempt)
    if attempt.points is None and route.model == "cech":  # it stopped before the embedding
        attempt = replace(attempt, route=replace(route, model="rips", filtration="rips"))
    graph = attempt.graph(attempt.rungs[1].sigma if attempt.failure is None else hypotheses.reach)
    filtered = FilteredComplex(graph, route.max_degree + 1, attempt.route.model)
    return Proof(sample, attempt, filtered, witness, finer, landmarks is not None)


def _gap(order: FarthestPoints, hypotheses: Hypotheses, count: int | None) -> Gap | None:
    indices = np.arange(order.sample.size) if count is None else order.take(count)
    delta = hypotheses.landmark_radius(None if count is None else order.radius(count))
    return gap(indices, hypotheses.bounds(order.sample.among(indices)), hypotheses.reach, delta)
