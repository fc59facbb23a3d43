"""The evidence under stated hypotheses. This is the only place that says "certified"."""

from copy import deepcopy
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.certificate.advice import why_inconclusive
from tda_embed.certificate.attempt import Constants, Route
from tda_embed.certificate.estimation.result import Candidate, Estimate
from tda_embed.certificate.hypotheses import UNBOUNDED, Hypotheses, is_unbounded
from tda_embed.certificate.refutation import Witness
from tda_embed.certificate.refutation.cheap import first_witness, on_finer_landmarks
from tda_embed.certificate.refutation.dual_search import dual_bound_of, find_dual_bound
from tda_embed.certificate.refutation.ranks import FinerCheck, Margins, Reading, convex_reading, disagreement
from tda_embed.certificate.result import Certificate
from tda_embed.certificate.search import search, with_landmarks
from tda_embed.certificate.status import Status
from tda_embed.cohomology import Persistence
from tda_embed.complex import FilteredComplex, build_complex
from tda_embed.embedding import Embedding
from tda_embed.figures import exactly, rounded_down
from tda_embed.input import Sample
from tda_embed.landmarks import FarthestPoints
from tda_embed.radii import Rungs
from tda_embed.radii.room import most_landmarks
from tda_embed.runtime import registry


@dataclass(frozen=True, eq=False)
class Proof:
    """What came of an attempt, without its matrices, and whatever speaks against its hypotheses.

    Attributes:
        failure: Why the check did not pass, or None if it did.
    """

    sample: Sample
    hypotheses: Hypotheses
    route: Route
    landmarks: Integers
    embedding: Embedding | None
    rungs: Rungs
    constants: Constants
    failure: str | None
    complex: FilteredComplex
    witness: Witness | None
    finer: FinerCheck | None

    @property
    def nbytes(self) -> int:
        matrix = 0 if self.embedding is None else self.embedding.distances.nbytes
        return matrix + (0 if self.finer is None else self.finer.complex.nbytes)

    def certificate(self, field: int) -> Certificate:
        route, hypotheses = self.route, self.hypotheses
        engine = route.engine if registry.built_in_name("engine", route.engine) else None
        bars = Persistence(self.complex, self.complex.rule, field, engine, self.sample.description)
        radii = (self.rungs[0].sigma, self.rungs[1].sigma)
        unbounded = is_unbounded(self.sample, hypotheses)

        def result(status: Status, reason: str, **more: Any) -> Certificate:
            return Certificate(
                status=status,
                reason=reason,
                hypotheses=hypotheses,
                uncertainty=hypotheses,
                rungs=self.rungs,
                landmarks=self.landmarks,
                embedding=self.embedding,
                constants=self.constants,
                complex=self.complex,
                persistence=more.pop("persistence", bars),
                sample=self.sample,
                evidence=self,
                **more,
            )

        readings = self.finer.readings(field) if self.finer else []
        stated = Margins(hypotheses.reach, hypotheses.covering_radius)
        margins = self.finer.margins if self.finer and readings else stated
        if self.failure is None and self.witness is None:
            readings.insert(0, Reading(bars.betti(*radii), len(self.landmarks), radii))
        if hypotheses.reach == inf:
            readings.append(convex_reading(route.max_degree))
        if witness := self.witness or disagreement(readings):
            if unbounded:
                doubt = "The error of the graph's paths, which is not stated, may be to blame for this"
                return result(Status.INCONCLUSIVE, f"{doubt}. {witness.explain(self.sample)}")
            return result(Status.REFUTED, witness.explain(self.sample), witness=witness)
        if self.failure is not None:
            return result(Status.INCONCLUSIVE, self.failure)
        betti, theirs = bars.betti(*radii), self._by_plugins(field) or bars
        if theirs.betti(*radii) != betti:
            reason = (
                f"The filtration {theirs.filtration!r} with the engine {theirs.engine!r} gives "
                f"{theirs.betti(*radii)}, but the built-in ones give {betti}: leave the plugin out."
            )
            return result(Status.INCONCLUSIVE, reason, persistence=theirs)
        if unbounded and betti[0] > max(1, sum(betti[1:])):  # fragments have no loops of their own
            reason = f"The graph is in {betti[0]} pieces, which may be where the sample is thin. {UNBOUNDED}"
            return result(Status.INCONCLUSIVE, reason, persistence=theirs)
        if unbounded:
            estimate = Estimate((Candidate(betti, radii),), None, None, np.zeros(0, int), ())
            reason = f"The check passes, but is no proof. {UNBOUNDED}"
            return result(Status.ESTIMATED, reason, persistence=theirs, betti=betti, estimate=estimate)
        reason = (
            f"The interleaving closes (σ′₂ = {rounded_down(self.rungs[1].sigma_prime, 4):g} < "
            f"α = {exactly(hypotheses.reach)}), "
            "so only a false hypothesis could make this wrong."
        )
        return result(Status.CERTIFIED, reason, persistence=theirs, betti=betti, margins=margins)

    def _by_plugins(self, field: int) -> Persistence | None:
        route = self.route
        our_engine = route.engine is None or registry.built_in_name("engine", route.engine)
        if our_engine and registry.built_in_name("filtration", route.filtration):
            return None
        # A copy, so that nothing a plugin writes can reach the complex that confirms it.
        theirs = build_complex(deepcopy(self.complex.graph), route.max_degree + 1, route.filtration)
        name = registry.name_of("filtration", route.filtration)
        return Persistence(theirs, name, field, route.engine, self.sample.description)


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
    witness: Witness | None = first_witness(order, hypotheses, route.budget, metric)
    witness = witness or find_dual_bound(order, hypotheses)
    if witness is not None:
        attempt = with_landmarks(
            order, hypotheses, route, min(sample.size, most_landmarks(route.budget), 100)
        )
    elif landmarks is None:
        attempt = search(order, hypotheses, route)
    else:
        count = len(landmarks) if isinstance(landmarks, np.ndarray) else min(landmarks, sample.size)
        attempt = with_landmarks(order, hypotheses, route, count).embedded()
    witness = witness or dual_bound_of(attempt.embedding, attempt.bounds, hypotheses)
    if attempt.points is None and route.model == "cech":  # it stopped before the embedding
        attempt = replace(attempt, route=replace(route, model="rips", filtration="rips"))
    failure = None
    if attempt.failure is not None:
        failure = (
            str(attempt.failure) if witness else why_inconclusive(attempt, sample.size, landmarks is not None)
        )
    embedding = attempt.embedding
    if embedding is not None and sample.labels is not None:
        embedding = replace(embedding, labels=tuple(sample.labels[index] for index in attempt.landmarks))
    proof = Proof(
        sample=sample,
        hypotheses=hypotheses,
        route=attempt.route,
        landmarks=attempt.landmarks,
        embedding=embedding,
        rungs=attempt.rungs,
        constants=attempt.paper_constants(),
        failure=failure,
        complex=attempt.complex(hypotheses.reach if failure else attempt.rungs[1].sigma),
        witness=witness,
        finer=None,
    )
    if witness is not None:
        return proof
    del attempt  # its matrices make room for those of the finer landmarks
    budget = route.budget.less(proof.nbytes + proof.complex.nbytes)
    gap, finer = on_finer_landmarks(order, hypotheses, len(proof.landmarks), route.max_degree, budget)
    return replace(proof, witness=gap, finer=finer)
