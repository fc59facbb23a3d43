"""The evidence under stated hypotheses. This is the only place that says "certified"."""

from copy import deepcopy
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.certificate.advice import why_inconclusive
from tda_embed.certificate.attempt import Attempt, Route
from tda_embed.certificate.hypotheses import Hypotheses, is_unbounded
from tda_embed.certificate.refutation import Witness
from tda_embed.certificate.refutation.dual_search import dual_bound_of, find_dual_bound
from tda_embed.certificate.refutation.gaps import Gap, gap
from tda_embed.certificate.refutation.ranks import (
    FinerCheck,
    Margins,
    Reading,
    convex_reading,
    disagreement,
    finer_check,
)
from tda_embed.certificate.refutation.triangles import EVERY_TRIPLE_UP_TO, FINE_LANDMARKS, broken_triangle
from tda_embed.certificate.result import Certificate
from tda_embed.certificate.search import search, with_landmarks
from tda_embed.certificate.status import Status
from tda_embed.cohomology import Persistence
from tda_embed.complex import FilteredComplex, build_complex
from tda_embed.input.sample import Sample
from tda_embed.landmarks import FarthestPoints
from tda_embed.radii.room import most_landmarks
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

    def certificate(self, field: int) -> Certificate:
        attempt, route, hypotheses = self.attempt, self.attempt.route, self.attempt.hypotheses
        engine = route.engine if registry.built_in_name("engine", route.engine) else None
        bars = Persistence(self.complex, self.complex.rule, field, engine)
        radii = (attempt.rungs[0].sigma, attempt.rungs[1].sigma)
        unbounded = is_unbounded(self.sample, hypotheses)

        def result(status: Status, reason: str, **more: Any) -> Certificate:
            return Certificate(
                status=status,
                reason=reason,
                hypotheses=hypotheses,
                uncertainty=hypotheses,
                rungs=attempt.rungs,
                landmarks=attempt.landmarks,
                embedding=attempt.embedding,
                constants=attempt.paper_constants(),
                complex=self.complex,
                persistence=more.pop("persistence", bars),
                sample=self.sample,
                evidence=self,
                **more,
            )

        readings = self.finer.readings(field) if self.finer else []
        stated = Margins(hypotheses.reach, hypotheses.covering_radius)
        margins = self.finer.margins if self.finer and readings else stated
        if attempt.failure is None and self.witness is None:
            readings.insert(0, Reading(bars.betti(*radii), len(attempt.landmarks), radii))
        if hypotheses.reach == inf:
            readings.append(convex_reading(route.max_degree))
        if witness := self.witness or disagreement(readings):
            if unbounded:
                doubt = "The neighbour graph's error, which is not stated, may be to blame for this"
                return result(Status.INCONCLUSIVE, f"{doubt}. {witness.explain(self.sample)}")
            return result(Status.REFUTED, witness.explain(self.sample), witness=witness)
        if attempt.failure is not None:
            return result(
                Status.INCONCLUSIVE, why_inconclusive(attempt, self.sample.size, self.landmarks_given)
            )
        betti, theirs = bars.betti(*radii), self._by_plugins(field) or bars
        if theirs.betti(*radii) != betti:
            reason = (
                f"The filtration {theirs.filtration!r} with the engine {theirs.engine!r} gives "
                f"{theirs.betti(*radii)}, but the built-in ones give {betti}: leave the plugin out."
            )
            return result(Status.INCONCLUSIVE, reason, persistence=theirs)
        if unbounded:
            reason = "The check passes, but a neighbour graph is not exact: state its error as noise."
            return result(Status.ESTIMATED, reason, persistence=theirs, betti=betti)
        reason = (
            f"The interleaving closes (σ′₂ = {attempt.rungs[1].sigma_prime:.4g} < α = {hypotheses.reach:g}), "
            "so only a false hypothesis could make this wrong."
        )
        return result(Status.CERTIFIED, reason, persistence=theirs, betti=betti, margins=margins)

    def _by_plugins(self, field: int) -> Persistence | None:
        route = self.attempt.route
        our_engine = route.engine is None or registry.built_in_name("engine", route.engine)
        if our_engine and registry.built_in_name("filtration", route.filtration):
            return None
        # A copy, so that nothing a plugin writes can reach the complex that confirms it.
        theirs = build_complex(deepcopy(self.complex.graph), route.max_degree + 1, route.filtration)
        return Persistence(theirs, registry.name_of("filtration", route.filtration), field, route.engine)


def gather_proof(
    sample: Sample,
    hypotheses: Hypotheses,
    route: Route,
    landmarks: int | Integers | None,
    metric: bool = False,
) -> Proof:
    """Close the certificate if it can be closed, and try every rule of refutation.

    `metric` says that the triangles have been checked already.
    """
    order = FarthestPoints(sample, landmarks) if isinstance(landmarks, np.ndarray) else FarthestPoints(sample)
    affordable = min(sample.size, most_landmarks(route.budget))
    whole = sample.kind != "points" and sample.size <= min(EVERY_TRIPLE_UP_TO, affordable)
    witness: Witness | None = (
        (None if metric else broken_triangle(order, hypotheses))
        or _gap(order, hypotheses, None if whole else min(affordable, FINE_LANDMARKS))
        or find_dual_bound(order, hypotheses)
    )
    finer = None
    if witness is not None:
        attempt = with_landmarks(order, hypotheses, route, min(affordable, 100))
    else:
        if landmarks is None:
            attempt = search(order, hypotheses, route)
        else:
            count = len(landmarks) if isinstance(landmarks, np.ndarray) else min(landmarks, sample.size)
            attempt = with_landmarks(order, hypotheses, route, count).embedded()
        fine = min(affordable, int(np.clip(4 * len(attempt.landmarks), FINE_LANDMARKS, _MOST_FINE_LANDMARKS)))
        witness = dual_bound_of(attempt.embedding, attempt.bounds, hypotheses)
        if witness is None and not whole and fine > FINE_LANDMARKS:
            witness = _gap(order, hypotheses, fine)
        if witness is None:
            finer = finer_check(order, fine, hypotheses, route.max_degree, route.budget)
    if attempt.embedding is not None and sample.labels is not None:
        names = tuple(sample.labels[index] for index in attempt.landmarks)
        attempt = replace(attempt, embedding=replace(attempt.embedding, labels=names))
    if attempt.points is None and route.model == "cech":  # it stopped before the embedding
        attempt = replace(attempt, route=replace(route, model="rips", filtration="rips"))
    filtered = attempt.complex(attempt.rungs[1].sigma if attempt.failure is None else hypotheses.reach)
    return Proof(sample, attempt, filtered, witness, finer, landmarks is not None)


def _gap(order: FarthestPoints, hypotheses: Hypotheses, count: int | None) -> Gap | None:
    indices = np.arange(order.sample.size) if count is None else order.take(count)
    delta = hypotheses.landmark_radius(None if count is None else order.radius(count))
    return gap(indices, hypotheses.bounds(order.sample.among(indices)), hypotheses.reach, delta)
