"""Puts the search's proposal to the core, and passes the verdict on unless something speaks against it."""

from copy import copy, deepcopy
from dataclasses import dataclass, replace

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.core import Claim, Status, Verdict, decide
from tda_embed.core.decision import UNBOUNDED
from tda_embed.core.theorems import Theorem
from tda_embed.engines import FilteredComplex, Persistence, build_complex
from tda_embed.engines.adapters import engine_of
from tda_embed.errors import BudgetError
from tda_embed.input import Sample
from tda_embed.margins import Margins, finer_verdict, proved_margins
from tda_embed.runtime import registry
from tda_embed.search.advice import why_refused
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.proposal import Proposal, propose
from tda_embed.search.refutation import Witness
from tda_embed.search.refutation.cheap import finer_gap
from tda_embed.search.refutation.ranks import disagreement
from tda_embed.search.route import Route

# For the diagrams of one certificate, listing this many simplices is quicker than importing a library.
_FEW_SIMPLICES = 1e6


@dataclass(frozen=True, eq=False, kw_only=True)
class Proof:
    """What came of stated hypotheses.

    Attributes:
        verdict: The core's, or an inconclusive one if the proposal was not worth deciding.
        finer: The core's verdict on finer landmarks, whose variants prove the margins.
        complex: That of the claim, for diagrams and classes.
    """

    sample: Sample
    route: Route
    proposal: Proposal
    verdict: Verdict
    finer: Verdict | None
    complex: FilteredComplex
    persistence: Persistence
    status: Status
    reason: str
    witness: Witness | None

    @property
    def claim(self) -> Claim:
        return self.verdict.claim

    @property
    def uncertainty(self) -> Theorem:
        return self.claim.theorem

    @property
    def landmarks(self) -> Integers:
        return self.claim.landmarks

    @property
    def field(self) -> int:
        return self.claim.field

    @property
    def max_degree(self) -> int:
        return self.claim.max_degree

    @property
    def betti(self) -> tuple[int, ...] | None:
        return self.verdict.betti if self.status == self.verdict.status else None

    @property
    def margins(self) -> Margins | None:
        return proved_margins(self.verdict, self.finer) if self.status == Status.CERTIFIED else None

    @property
    def nbytes(self) -> int:
        """Apart from the sample and `complex`."""
        embedding = self.proposal.embedding
        diagrams = [each.diagrams for each in (self.verdict, self.finer) if each and each.diagrams]
        others = [each.filtration for each in diagrams if each.filtration is not self.complex.filtration]
        graphs = sum(FilteredComplex(each).nbytes for each in others)
        return graphs + (0 if embedding is None else embedding.distances.nbytes)

    @property
    def engine(self) -> str:
        """The one that the user chose for a second opinion, or else the one that the core used."""
        if self.route.engine is not None:
            return registry.name_of("engine", self.route.engine)
        return engine_of(self.verdict)

    def over(self, field: int) -> "Proof":
        return _concluded(
            self.sample, self.route, self.proposal, self.complex, self.verdict, self.finer, field
        )


def prove(
    sample: Sample,
    theorem: Theorem,
    route: Route,
    landmarks: int | Integers | None,
    field: int,
    metric: bool = False,
) -> Proof:
    """Close the certificate if it can be closed, and try every rule of refutation.

    `metric` says that the triangles have been checked already.
    """
    # A copy, so that nothing the search notes on it can reach the core.
    order = FarthestPoints(copy(sample), landmarks if isinstance(landmarks, np.ndarray) else [0])
    proposal = propose(order, theorem, route, landmarks, metric)
    coordinates = None if proposal.embedding is None else proposal.embedding.points
    claim = Claim(
        theorem=theorem,
        rungs=proposal.rungs,
        landmarks=proposal.landmarks,
        coordinates=coordinates,
        filtration="rips" if coordinates is None and sample.points is None else route.model,
        max_degree=route.max_degree,
        field=field,
    ).well_formed(sample.size)

    budget = route.budget.less(0 if proposal.embedding is None else proposal.embedding.distances.nbytes)
    proposal = replace(proposal, witness=proposal.witness or finer_gap(order, claim, budget))
    finer = None if proposal.witness else finer_verdict(sample, order, claim, budget)
    del order  # its gaps make room for the core's own
    if proposal.failure is None and proposal.witness is None:
        try:
            verdict = decide(sample, claim, route.budget)
        except BudgetError as error:
            raise why_refused(error, sample, claim, route.budget) from None
    else:
        verdict = Verdict(claim, Status.INCONCLUSIVE, proposal.failure or "The hypotheses are in doubt.")
    radius = theorem.scale if proposal.failure else claim.rungs[1].sigma
    filtered = FilteredComplex.of_verdict(sample, verdict, radius, route.budget)
    return _concluded(sample, route, proposal, filtered, verdict, finer, field)


def _concluded(
    sample: Sample,
    route: Route,
    proposal: Proposal,
    filtered: FilteredComplex,
    verdict: Verdict,
    finer: Verdict | None,
    field: int,
) -> Proof:
    """The verdict over a field, unless a witness or a second opinion speaks against it."""
    verdict, finer = verdict.over(field), _finer_over(finer, field)
    status, reason, betti = verdict.status, verdict.reason, verdict.betti
    unbounded = verdict.claim.theorem.leaves_unbounded(sample)
    bars = _own_persistence(sample, route, filtered, verdict)
    witness = proposal.witness or disagreement(verdict, finer)
    if witness and unbounded:
        doubt = "The error of the graph's paths, which is not stated, may be to blame for this"
        status, reason, witness = Status.INCONCLUSIVE, f"{doubt}. {witness.explain(sample)}", None
    elif witness:
        status, reason = Status.REFUTED, witness.explain(sample)
    elif betti is not None:
        if second := _second_opinion(sample, route, filtered, verdict):
            bars, theirs = second, second.betti(*(rung.sigma for rung in verdict.claim.rungs))
            if theirs != betti:
                status = Status.INCONCLUSIVE
                reason = (
                    f"The filtration {second.filtration!r} with the engine {second.engine!r} gives "
                    f"{theirs}, but the built-in ones give {betti}: leave that choice out."
                )
        if unbounded and betti[0] > max(1, sum(betti[1:])):  # fragments have no loops of their own
            status = Status.INCONCLUSIVE
            reason = f"The graph is in {betti[0]} pieces, which may be where the sample is thin. {UNBOUNDED}"
    return Proof(
        sample=sample,
        route=route,
        proposal=proposal,
        verdict=verdict,
        finer=finer,
        complex=filtered,
        persistence=bars,
        status=status,
        reason=reason,
        witness=witness,
    )


def _finer_over(finer: Verdict | None, field: int) -> Verdict | None:
    """The finer check is a courtesy, and is dropped if this field makes it too costly."""
    try:
        return finer and finer.over(field)
    except BudgetError:
        return None


def _own_persistence(
    sample: Sample, route: Route, filtered: FilteredComplex, verdict: Verdict
) -> Persistence:
    """A Rips verdict has only the bars at its two radii, so its whole diagrams wait until they are wanted."""
    engine = route.engine if registry.built_in_name("engine", route.engine) else None
    model = verdict.claim.filtration
    known = verdict.diagrams if model == "cech" else None
    if engine is None and model == "rips" and sum(filtered.estimated_sizes) < _FEW_SIMPLICES:
        engine = "native"
    return Persistence(filtered, model, verdict.claim.field, engine, sample.description, known)


def _second_opinion(
    sample: Sample, route: Route, filtered: FilteredComplex, verdict: Verdict
) -> Persistence | None:
    """From the engine or the filtration that the user chose, if it is not the core's own."""
    own_engine = route.engine is None or registry.built_in_name("engine", route.engine) == engine_of(verdict)
    own_filtration = registry.built_in_name("filtration", route.filtration)
    if own_engine and own_filtration:
        return None
    # Copies, so that nothing a plugin writes can reach the complex that the classes come from.
    if own_filtration:
        theirs = deepcopy(filtered)
    else:
        whole = FilteredComplex.of_claim(sample, verdict.claim, filtered.graph.max_radius, route.budget)
        theirs = build_complex(deepcopy(whole.graph), filtered.max_dimension, route.filtration)
    name = registry.name_of("filtration", route.filtration)
    return Persistence(theirs, name, verdict.claim.field, route.engine, sample.description)
