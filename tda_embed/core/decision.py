"""The verdict on a claim. Nothing else in the package says "certified"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import scipy

from tda_embed import options
from tda_embed.arrays import Floats
from tda_embed.core.claim import Claim
from tda_embed.core.entries import Entries, farthest_entry
from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.ranks.cliques import RipsFiltration
from tda_embed.core.ranks.collapse import collapsed
from tda_embed.core.ranks.diagrams import Diagrams, surviving_ranks
from tda_embed.core.ranks.filtration import SimplicialFiltration
from tda_embed.core.ranks.graph import Graph
from tda_embed.core.theorems import THEOREMS
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import GREATEST_LENGTH, LEAST_LENGTH
from tda_embed.figures import exactly, rounded_down
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import MANY_LANDMARKS, most_landmarks, require_landmarks

UNBOUNDED = (
    "Paths through a graph are not the shape's geodesics until their error is stated: "
    "pass noise= or relative_noise=, above 0."
)


class Status(StrEnum):
    """The four outcomes. Each is equal to its own name as a string."""

    CERTIFIED = "certified"
    ESTIMATED = "estimated"
    INCONCLUSIVE = "inconclusive"
    REFUTED = "refuted"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False)
class Verdict:
    """What follows from a claim and from its variants. An inconclusive one has no Betti numbers."""

    claim: Claim
    status: Status
    reason: str
    betti: tuple[int, ...] | None = None
    diagrams: Diagrams | None = None
    variants: tuple["Verdict", ...] = ()

    def over(self, field: int) -> "Verdict":
        """The verdict over any field. Only the ranks depend on it."""
        field, radii = options.characteristic(field), [rung.sigma for rung in self.claim.rungs]
        betti = surviving_ranks(self.diagrams.over(field), *radii) if self.diagrams else None
        variants = tuple(variant.over(field) for variant in self.variants)
        return replace(self, claim=replace(self.claim, field=field), betti=betti, variants=variants)


def decide(sample: Entries, claim: Claim, budget: Budget | None = None) -> Verdict:
    """Work out from the sample itself the landmarks' cover, the bounds, the check and the ranks.

    A false claim is "inconclusive". A malformed one raises `InputError`, and one whose complex would pass
    the `budget` raises `BudgetError`.
    """
    claims = [claim]
    for scale, delta, rungs in claim.variants:
        claims.append(replace(claim, theorem=claim.theorem.restated(scale, delta), rungs=rungs, variants=()))
    verdict, *variants = _checked(sample, [c.well_formed(sample.size) for c in claims], Budget.of(budget))
    return replace(verdict, variants=tuple(variants)).over(claim.field)


def _checked(sample: Entries, claims: list[Claim], budget: Budget) -> list[Verdict]:
    """Verdicts that lack only their ranks. The claims differ in the scale, δ and the rungs, at most."""
    claim, farthest = claims[0], farthest_entry(sample, claims[0].landmarks)
    for pairs in _pairs_to_try(sample, claim, claim.theorem.landmark_radius(farthest)):
        verdicts = [_verdict(sample, each, pairs, farthest) for each in claims]
        if len(passed := [each for each in verdicts if each.status != Status.INCONCLUSIVE]) == len(claims):
            break
    if not passed:
        return verdicts
    radii = sorted({rung.sigma for each in passed for rung in each.claim.rungs})
    diagrams = Diagrams(filtration_of(sample, claim, radii, budget))
    return [replace(each, diagrams=diagrams) if each in passed else each for each in verdicts]


def filtration_of(sample: Entries, claim: Claim, radii: list[float], budget: Budget) -> SimplicialFiltration:
    """A small one that has the ranks of the claim's own complex between these rising radii."""
    points, dimension = claim.coordinates, claim.max_degree + 1
    if points is None and sample.points is not None:
        points = sample.points[claim.landmarks]
    if claim.filtration == "cech" and points is not None:
        return AlphaFiltration(points, radii[-1], dimension, budget, tuple(radii)).or_cheaper()
    graph = Graph.of_matrix(_built(sample, claim), radii[-1], None, budget)
    return RipsFiltration(collapsed(graph, radii), dimension)


def _pairs_to_try(sample: Entries, claim: Claim, delta: float) -> Iterator[Pairs]:
    """Many landmarks of a point cloud have too many pairs. Their own are looked at only if need be."""
    count, cech = len(claim.landmarks), claim.filtration == "cech"
    if cech and claim.coordinates is None and count > MANY_LANDMARKS:
        yield Pairs.of_every_length(delta, claim.theorem, claim.max_degree)
        if count > most_landmarks(Budget.of()):
            return
    require_landmarks(Budget.of(), count)
    entries = sample.among(claim.landmarks)
    built = entries if claim.coordinates is None else _built(sample, claim)
    yield Pairs.of(built, entries, claim.theorem, claim.max_degree, cech)


def _built(sample: Entries, claim: Claim) -> Floats:
    """The distances that the complex is built on."""
    if claim.coordinates is None:
        return sample.among(claim.landmarks)
    return np.asarray(scipy.spatial.distance.cdist(claim.coordinates, claim.coordinates))


def _verdict(sample: Entries, claim: Claim, pairs: Pairs, farthest: float | None) -> Verdict:
    theorem = claim.theorem
    if objection := _objection(sample, claim):
        return Verdict(claim, Status.INCONCLUSIVE, objection)
    with np.errstate(over="ignore", invalid="ignore"):  # absurd numbers fail the check
        if failure := theorem.check(pairs, theorem.landmark_radius(farthest), claim.rungs):
            return Verdict(claim, Status.INCONCLUSIVE, f"The interleaving does not hold: {failure}.")
    if theorem.leaves_unbounded(sample):
        return Verdict(claim, Status.ESTIMATED, f"The check passes, but is no proof. {UNBOUNDED}")
    outermost, scale = rounded_down(claim.rungs[1].sigma_prime, 4), exactly(theorem.scale)
    closes = f"The interleaving closes (σ′₂ = {outermost:g} < {theorem.scale_symbol} = {scale})"
    return Verdict(claim, Status.CERTIFIED, f"{closes}, so only a false hypothesis could make this wrong.")


def _objection(sample: Entries, claim: Claim) -> str | None:
    """Why the theorem does not apply, whatever its check may say."""
    theorem = claim.theorem
    if type(theorem) not in THEOREMS.values():
        return f"{type(theorem).__name__} is not one of the theorems."
    if theorem.kind != sample.kind or theorem.rounding < sample.rounding or theorem.cutoff > sample.cutoff:
        return "The hypotheses assume another kind of input, or more exact entries, than the data has."
    if claim.filtration == "cech" and claim.coordinates is None and sample.points is None:
        return "A Čech complex needs coordinates, and there are none."
    if not all(rung.sigma == 0 or LEAST_LENGTH <= rung.sigma < GREATEST_LENGTH for rung in claim.rungs):
        return "The interleaving does not hold: a radius is not a length that can be squared."
    return theorem.objection(sample.size)
