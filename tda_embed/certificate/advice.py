"""Why a certificate did not close, and what would change that."""

from math import inf

from tda_embed.certificate.attempt import Attempt
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.certificate.planning import largest_covering_radius, sufficient_covering_radius
from tda_embed.figures import exactly, rounded_down
from tda_embed.radii import measured_rungs


def why_inconclusive(attempt: Attempt, size: int, landmarks_given: bool) -> str:
    """One sentence, for an attempt that failed."""
    count = len(attempt.landmarks)
    where = "the whole sample" if count == size else f"{count} landmark{'s' * (count > 1)}"
    # Where the landmarks fail even at the sample's own δ, that failure is the one to name.
    failure = attempt.failure_at(attempt.hypotheses.landmark_radius(None)) or attempt.failure
    return f"{failure} on {where}; {_cure(attempt, landmarks_given and count < size)}."


def _cure(attempt: Attempt, could_refine: bool) -> str:
    hypotheses, route, stated = attempt.hypotheses, attempt.route, attempt.hypotheses.covering_radius
    cech = hypotheses.kind == "points" and route.model == "cech"
    direct = sufficient_covering_radius(hypotheses, route.max_degree, cech, measured_rungs)
    needed = sufficient_covering_radius(hypotheses, route.max_degree, cech, attempt.rule)
    if could_refine and stated <= needed:
        return f"they cover the shape within {attempt.delta:.3g} only, so take more, or leave `landmarks` out"
    if attempt.embedding is not None and hypotheses.reach < inf:
        needed = min(needed, rounded_down(largest_covering_radius(attempt.interleaving, attempt.rule)))
    cures = [_denser(hypotheses, needed)] if 0 < needed < stated else []
    if direct > 0 and (route.radii == "paper" or route.embedder is not None):
        change = "radii='measured'" if route.radii == "paper" else "embedder=None"
        if stated <= direct:
            cures.append(change)
        elif not cures:
            cures.append(f"{change} and {_denser(hypotheses, direct)}")
    if cures:
        return f"{' or '.join(cures)} would do"
    if hypotheses.cutoff < inf:
        return f"no δ would do while distances beyond {hypotheses.cutoff:g} are unknown"
    errors = f"noise {exactly(hypotheses.noise)} and rounding {exactly(hypotheses.rounding)}"
    relative = f" and relative noise {exactly(hypotheses.relative_noise)}" * (hypotheses.relative_noise > 0)
    return f"no δ would do with {errors}{relative}, at reach {exactly(hypotheses.reach)}"


def _denser(hypotheses: Hypotheses, delta: float) -> str:
    cure = f"a sample with covering radius δ ≤ {delta:g} (not {exactly(hypotheses.covering_radius)})"
    if hypotheses.sampling is None:
        return cure
    return f"{cure}, which takes {hypotheses.sampling.samples_needed(hypotheses.reach, delta):g} points,"
