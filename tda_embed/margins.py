"""The verdict on finer landmarks, and the margins that it proves."""

from dataclasses import replace
from math import inf
from types import SimpleNamespace

from tda_embed.core import Claim, Status, Verdict, decide
from tda_embed.errors import BudgetError
from tda_embed.hypotheses import is_convex
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.search.finer import finer_claim, finer_count
from tda_embed.search.landmarks import FarthestPoints

# The finer complex may cost this much memory, and about a second, before it makes do with fewer landmarks.
_ALLOWANCE = Budget(3e8, effort=5e6)
_BYTES_PER_ENTRY = 32  # of the matrices that are held beside it


class Margins(SimpleNamespace):
    """The claim also holds with the smaller `reach`, or else with the larger `covering_radius`.

    For a theorem with another scale than the reach, the first has that scale's name.
    """


def finer_verdict(sample: Sample, order: FarthestPoints, claim: Claim, budget: Budget) -> Verdict | None:
    """Under the claim's hypotheses, on as many landmarks as are affordable. None if there is no prospect."""
    count = finer_count(order, claim, budget)
    while count > 1 and (proposed := finer_claim(order, count, claim)):
        finer = replace(proposed, theorem=claim.theorem, max_degree=claim.max_degree, field=claim.field)
        limit = min(budget.limit - _BYTES_PER_ENTRY * count**2, _ALLOWANCE.limit)
        try:
            return decide(sample, finer, replace(_ALLOWANCE, limit=limit))
        except BudgetError:
            count = count * 2 // 3
    return None


def proved_margins(verdict: Verdict, finer: Verdict | None) -> Margins:
    """The weakest hypotheses under which the core certified the same numbers, changing one at a time."""
    stated = verdict.claim.theorem
    proved = [stated]
    for variant in finer.variants if finer else ():
        if variant.status == Status.CERTIFIED and variant.betti == verdict.betti:
            proved.append(variant.claim.theorem)
    scale = min(each.scale for each in proved if each.covering_radius >= stated.covering_radius)
    radius = max(each.covering_radius for each in proved if each.scale <= stated.scale)
    return Margins(**{stated.scale_name: scale, "covering_radius": inf if is_convex(stated) else radius})
