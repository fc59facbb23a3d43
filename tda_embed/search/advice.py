"""Why a certificate did not close or did not fit, and what would change that."""

from dataclasses import replace
from functools import partial
from math import inf

from tda_embed.core import Claim
from tda_embed.core.decision import filtration_of
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.engines.forecasts import require_room
from tda_embed.errors import BudgetError
from tda_embed.figures import exactly, rounded_down
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.refusals import advised
from tda_embed.search.attempt import Attempt
from tda_embed.search.planning import sufficient_covering_radius
from tda_embed.search.rungs import largest_covering_radius


def why_inconclusive(attempt: Attempt, size: int, landmarks_given: bool) -> str:
    """One sentence, for an attempt that failed."""
    count = len(attempt.landmarks)
    where = "the whole sample" if count == size else f"{count} landmark{'s' * (count > 1)}"
    # Where the landmarks fail even at the sample's own δ, that failure is the one to name.
    failure = replace(attempt, delta=attempt.theorem.landmark_radius(None)).failure or attempt.failure
    return f"{failure} on {where}; {_cure(attempt, landmarks_given and count < size)}."


def why_refused(error: BudgetError, sample: Sample, claim: Claim, budget: Budget) -> BudgetError:
    """For a claim that passes the check. It passes in lower degrees too, on the same landmarks."""

    def forecast(within: Budget, changed: Claim = claim) -> None:
        radii = sorted({rung.sigma for rung in claim.rungs})
        require_room(filtration_of(sample, changed, radii, within), claim.field, error.undecided)

    degrees = (
        (f"max_degree={degree}", partial(forecast, changed=replace(claim, max_degree=degree)))
        for degree in reversed(range(claim.max_degree))
    )
    return advised(error, forecast, budget, degrees)


def _cure(attempt: Attempt, could_refine: bool) -> str:
    theorem, route, stated = attempt.theorem, attempt.route, attempt.theorem.covering_radius
    cech = theorem.kind == "points" and route.model == "cech"
    direct = sufficient_covering_radius(theorem, route.max_degree, cech)
    needed = sufficient_covering_radius(theorem, route.max_degree, cech, attempt.rule)
    if could_refine and stated <= needed:
        return f"they cover the shape within {attempt.delta:.3g} only, so take more, or leave `landmarks` out"
    if attempt.embedding is not None and theorem.scale < inf:
        needed = min(needed, rounded_down(largest_covering_radius(theorem, attempt.pairs, attempt.rule)))
    cures = [_denser(theorem, needed)] if 0 < needed < stated else []
    if direct > 0 and (route.radii == "paper" or route.embedder is not None):
        change = "radii='measured'" if route.radii == "paper" else "embedder=None"
        if stated <= direct:
            cures.append(change)
        elif not cures:
            cures.append(f"{change} and {_denser(theorem, direct)}")
    if cures:
        return f"{' or '.join(cures)} would do"
    if theorem.cutoff < inf:
        return f"no δ would do while distances beyond {theorem.cutoff:g} are unknown"
    errors = f"noise {exactly(theorem.noise)} and rounding {exactly(theorem.rounding)}"
    if theorem.relative_noise:
        errors += f" and relative noise {exactly(theorem.relative_noise)}"
    return f"no δ would do with {errors}, at {theorem.scale_name} {exactly(theorem.scale)}"


def _denser(theorem: Theorem, delta: float) -> str:
    cure = f"a sample with covering radius δ ≤ {delta:g} (not {exactly(theorem.covering_radius)})"
    if not isinstance(theorem, Reach) or theorem.sampling is None:
        return cure
    return f"{cure}, which takes {theorem.sampling.samples_needed(theorem.reach, delta):g} points,"
