"""How dense a sample must be, before there is one."""

from dataclasses import dataclass
from math import inf, pi
from typing import get_args

import numpy as np

from tda_embed import options
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.sampling import SamplingModel
from tda_embed.errors import InputError
from tda_embed.figures import exactly, rounded_down, rounded_up
from tda_embed.options import Kind
from tda_embed.search.rungs import Rule, largest_covering_radius, last_passing, measured_rungs


@dataclass(frozen=True)
class Plan:
    """With `samples` uniform points, the covering radius is small enough with probability `confidence`."""

    covering_radius: float
    samples: int
    confidence: float

    def __str__(self) -> str:
        return (
            f"A covering radius of {self.covering_radius:g} is enough. "
            f"{self.samples} uniform samples achieve it with probability at least {exactly(self.confidence)}."
        )


def plan(
    reach: float,
    dimension: int,
    volume: float,
    confidence: float = 0.99,
    *,
    kind: Kind = "geodesic",
    noise: float = 0.0,
    relative_noise: float = 0.0,
    max_degree: int = 2,
) -> Plan:
    """The covering radius that a certificate needs, and the number of uniform samples that achieves it.

    Args:
        reach: A lower bound on the shape's reach: the radius of its tightest bend, or half its narrowest gap.
        dimension: That of the shape, which is a smooth manifold without boundary.
        volume: Its length, area or volume, or an upper bound on that.
        confidence: The probability with which the sample is to be dense enough.
        kind: What will be measured: "geodesic", "euclidean" or "points".
        noise: The greatest error of an entry or, for points, their greatest distance from the shape.
        relative_noise: The greatest error of an entry, as a fraction of the true distance.
        max_degree: The highest degree of cohomology that is to be certified.

    Example:
        >>> import tda_embed as te
        >>> te.plan(reach=1, dimension=2, volume=12.57).samples  # for the unit sphere
        158
    """
    model = SamplingModel(dimension, volume, confidence)
    theorem = Reach(
        kind=options.choice("kind", kind, get_args(Kind)),
        reach=options.length("reach", reach, zero=False),
        covering_radius=0,
        noise=options.length("noise", noise),
        relative_noise=options.fraction("relative_noise", relative_noise),
    )
    delta = sufficient_covering_radius(theorem, options.degree(max_degree), cech=kind == "points")
    samples = model.samples_needed(reach, delta) if delta else inf
    if samples == inf:
        raise InputError(f"No sample is dense enough: this noise is too large for reach {reach:g}.")
    return Plan(delta, int(samples), model.confidence)


def sufficient_covering_radius(
    theorem: Theorem, max_degree: int, cech: bool, rule: Rule = measured_rungs
) -> float:
    """The δ at which the check passes on the input's own distances, whatever they are. 0 if none does."""
    if theorem.scale == inf:
        if theorem.cutoff == inf:
            return inf
        if theorem.cutoff == 0:
            return 0.0
        theorem = theorem.restated(3 * theorem.cutoff, theorem.covering_radius)
    grid = np.linspace(0, 3 * theorem.scale, 3000)
    bounds = theorem.bounds(np.append(grid[grid <= theorem.cutoff], [theorem.cutoff, inf]))
    every_pair = Pairs(bounds.entries, bounds.lower, bounds.upper, max_degree, cech)
    # The grid of entries stands for a continuum, so stay a few of its steps clear.
    delta = largest_covering_radius(theorem, every_pair, rule) - theorem.displacement - 3e-3 * theorem.scale
    return rounded_down(delta)


def modelled_covering_radius(model: SamplingModel, reach: float, samples: int) -> float:
    """The radius within which this many points cover, with the model's confidence. It may be infinite."""

    def covers(radius: float) -> bool:
        return model.samples_needed(reach, radius) <= samples

    if not covers(pi * reach):
        return inf
    return rounded_up(last_passing(covers, pi * reach, reach * 1e-30, 1e-4))
