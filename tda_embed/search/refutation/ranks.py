"""Under true hypotheses all passing checks give the same ranks. So much finer landmarks are checked too."""

from dataclasses import dataclass, replace
from math import inf

from tda_embed.core import Verdict, decide
from tda_embed.core.theorems import Theorem
from tda_embed.errors import BudgetError
from tda_embed.hypotheses import is_convex
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.margins import finer_claim

# The finer complex may cost this much memory, and about a second, before it makes do with fewer landmarks.
_ALLOWANCE = Budget(3e8, effort=5e6)
_BYTES_PER_ENTRY = 32  # of the matrices that are held beside it


@dataclass(frozen=True)
class Ranks:
    """What one passing check gave."""

    betti: tuple[int, ...]
    landmarks: int
    radii: tuple[float, float]

    def __str__(self) -> str:
        plural = "s" if self.landmarks > 1 else ""
        return f"{self.betti} on {self.landmarks} landmark{plural} at radius {self.radii[0]:.3g}"


@dataclass(frozen=True)
class Disagreement:
    """Two passing checks with different ranks. `scale` names the hypothesis that may be too high."""

    first: Ranks
    second: Ranks
    scale: str

    def explain(self, sample: Sample) -> str:
        return (
            f"Two checks that both pass give {self.first} and {self.second}, "
            f"so the {self.scale} is set too high, or the covering radius or the noise too low."
        )


def disagreement(verdict: Verdict, finer: Verdict | None) -> Disagreement | None:
    verdicts = [verdict] if finer is None else [verdict, finer, *finer.variants]
    found = []
    for each in verdicts:
        if each.betti is not None:
            first, second = each.claim.rungs
            found.append(Ranks(each.betti, len(each.claim.landmarks), (first.sigma, second.sigma)))
    if is_convex(theorem := verdict.claim.theorem):
        found.append(Ranks((1,) + (0,) * verdict.claim.max_degree, 1, (inf, inf)))
    others = [each for each in found if each.betti != found[0].betti]
    return Disagreement(found[0], others[0], theorem.scale_name) if others else None


def finer_verdict(
    order: FarthestPoints, count: int, theorem: Theorem, max_degree: int, field: int, budget: Budget
) -> Verdict | None:
    """On `count` landmarks, or as many as are affordable. None if Rips on the input has no prospect."""
    while count > 1 and (claim := finer_claim(order, count, theorem, max_degree, field)):
        limit = min(budget.limit - _BYTES_PER_ENTRY * count**2, _ALLOWANCE.limit)
        try:
            return decide(order.sample, claim, replace(_ALLOWANCE, limit=limit))
        except BudgetError:
            count = count * 2 // 3
    return None
