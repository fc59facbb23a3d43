"""Under true hypotheses all passing checks give the same ranks.

So much finer landmarks are checked too, by Rips on the input: at the stated hypotheses, at the least
reach that still passes, and at the largest covering radius. A different rank refutes the hypotheses.
Equal ranks prove the margins.
"""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from tda_embed.arrays import largest_finite
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.certificate.planning import largest_covering_radius
from tda_embed.cohomology import Persistence
from tda_embed.complex import FilteredComplex
from tda_embed.complex.collapse import collapsed_graph
from tda_embed.errors import BudgetError
from tda_embed.figures import rounded_down, rounded_up
from tda_embed.input import Sample
from tda_embed.landmarks import FarthestPoints
from tda_embed.radii import Interleaving, Pairs, Rungs, last_passing, measured_rungs
from tda_embed.runtime.budget import Budget

# The finer check may cost this much memory, and about a second, before it makes do with fewer landmarks.
_ALLOWANCE = Budget(3e8, effort=5e6)


@dataclass(frozen=True)
class Margins:
    """The claim holds down to this reach at the stated δ, and up to this δ at the stated reach."""

    reach: float
    covering_radius: float


@dataclass(frozen=True)
class Reading:
    """The ranks that one passing check gave."""

    betti: tuple[int, ...]
    landmarks: int
    radii: tuple[float, float]

    def __str__(self) -> str:
        plural = "s" * (self.landmarks > 1)
        return f"{self.betti} on {self.landmarks} landmark{plural} at radius {self.radii[0]:.3g}"


@dataclass(frozen=True)
class Disagreement:
    """Two passing checks with different ranks."""

    first: Reading
    second: Reading

    def explain(self, sample: Sample) -> str:
        return (
            f"Two checks that both pass give {self.first} and {self.second}, "
            "so the reach is set too high, or the covering radius or the noise too low."
        )


def convex_reading(max_degree: int) -> Reading:
    """A shape of infinite reach is convex, and one landmark with an infinite radius passes the check."""
    return Reading((1,) + (0,) * max_degree, 1, (inf, inf))


def disagreement(readings: list[Reading]) -> Disagreement | None:
    return next(
        (Disagreement(readings[0], other) for other in readings if other.betti != readings[0].betti), None
    )


@dataclass(frozen=True, eq=False)
class FinerCheck:
    """Passing rungs on many landmarks, their complex, and the margins that they prove if all ranks agree."""

    complex: FilteredComplex
    passing: list[Rungs]
    margins: Margins

    def readings(self, field: int) -> list[Reading]:
        bars, size = Persistence(self.complex, "rips", field, "native"), self.complex.graph.size
        radii = [(first.sigma, second.sigma) for first, second in self.passing]
        try:
            return [Reading(bars.betti(*pair), size, pair) for pair in radii]
        except BudgetError:
            return []


def finer_check(
    order: FarthestPoints, count: int, hypotheses: Hypotheses, max_degree: int, budget: Budget
) -> FinerCheck | None:
    """On `count` landmarks, or as many as are affordable. None if Rips on the input does not pass."""
    while count > 1:
        entries = order.sample.among(order.take(count))
        lengths = np.sort(entries[~np.tri(count, dtype=bool)])
        bounds, delta = hypotheses.bounds(lengths), hypotheses.landmark_radius(order.radius(count))
        stated = hypotheses.interleaving(
            Pairs(lengths, bounds.lower, bounds.upper), delta, max_degree, cech=False
        )
        rungs = _passing_rungs(stated)
        if rungs is None:
            return None
        margins, wider = _widest(stated, hypotheses)
        radii = sorted({rung.sigma for each in (rungs, *wider) for rung in each})
        allowed = replace(_ALLOWANCE, limit=min(budget.limit - 4 * entries.nbytes, _ALLOWANCE.limit))
        try:
            filtered = FilteredComplex(collapsed_graph(entries, radii, allowed), max_degree + 1, "rips")
            filtered.layer(max_degree + 1)
        except BudgetError:
            count = count * 2 // 3
        else:
            return FinerCheck(filtered, [rungs, *wider], margins)
    return None


def _passing_rungs(interleaving: Interleaving) -> Rungs | None:
    rungs = measured_rungs(interleaving)
    return None if interleaving.check(rungs) else rungs


def _widest(stated: Interleaving, hypotheses: Hypotheses) -> tuple[Margins, list[Rungs]]:
    """Bisect on a sample of the sorted pairs, then confirm on all of them."""
    pairs, delta = stated.pairs, stated.covering_radius
    every = slice(None, None, 1 + len(pairs.built) // 3000)
    thinned = replace(stated, pairs=Pairs(pairs.built[every], pairs.lower[every], pairs.upper[every]))
    size = max(delta, largest_finite(pairs.upper)) or 1.0
    least = last_passing(
        lambda reach: _passing_rungs(replace(thinned, reach=reach)) is not None,
        min(stated.reach, 10 * size),
        max(delta, 1e-6 * min(size, stated.reach)),
        5e-3,
    )
    margins, wider = Margins(hypotheses.reach, hypotheses.covering_radius), []
    for reach in (rounded_up(least * caution) for caution in (1.005, 1.03, 1.1)):
        if reach < stated.reach and (rungs := _passing_rungs(replace(stated, reach=reach))):
            margins, wider = replace(margins, reach=reach), [rungs]
            break
    if stated.reach == inf:  # δ then plays no part: see `convex_reading`
        return replace(margins, covering_radius=inf), wider
    most, r = largest_covering_radius(thinned, measured_rungs), delta - hypotheses.covering_radius
    for radius in (rounded_down(most / caution - r) for caution in (1.005, 1.03, 1.1)):
        if radius > margins.covering_radius and (
            rungs := _passing_rungs(replace(stated, covering_radius=radius + r))
        ):
            return replace(margins, covering_radius=radius), [*wider, rungs]
    return margins, wider
