"""Rules that propose radii, and how far a rule can be pushed."""

from collections.abc import Callable
from functools import partial
from math import sqrt

from tda_embed.core.theorems import Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import Rungs

# From the theorem, the pairs and the landmarks' δ.
Rule = Callable[[Theorem, Pairs, float], Rungs]


def measured_rungs(theorem: Theorem, pairs: Pairs, delta: float) -> Rungs:
    return theorem.least_rungs(pairs, delta)


def stays_below_scale(theorem: Theorem, rungs: Rungs) -> bool:
    """Every theorem needs this. For the least radii it is about all that can fail, and it costs nothing."""
    return max(rungs[1].sigma_double_prime, rungs[1].sigma_prime) < theorem.scale


def is_promising(theorem: Theorem, pairs: Pairs, delta: float, rule: Rule = measured_rungs) -> bool:
    """Whether the check would pass. It is spared where the radii are plainly too large."""
    rungs = rule(theorem, pairs, delta)
    return stays_below_scale(theorem, rungs) and theorem.check(pairs, delta, rungs) is None


def largest_covering_radius(theorem: Theorem, pairs: Pairs, rule: Rule = measured_rungs) -> float:
    """The largest δ of the landmarks at which these pairs pass, for a finite scale. 0 if none does."""
    passes, least = partial(is_promising, theorem, pairs, rule=rule), 1e-3 * theorem.scale
    return last_passing(passes, least, theorem.scale, 2e-3) if passes(least) else 0.0


def last_passing(passes: Callable[[float], bool], passing: float, failing: float, tolerance: float) -> float:
    """Bisect between two positive values, in either order, to a ratio of 1 + tolerance."""
    while max(passing / failing, failing / passing) > 1 + tolerance:
        middle = sqrt(passing) * sqrt(failing)
        passing, failing = (middle, failing) if passes(middle) else (passing, middle)
    return passing
