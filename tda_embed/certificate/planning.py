"""How dense a sample must be, before there is one."""

from dataclasses import dataclass, replace
from math import inf
from typing import get_args

import numpy as np

from tda_embed import options
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.certificate.sampling import SamplingModel
from tda_embed.errors import InputError
from tda_embed.figures import exactly, rounded_down
from tda_embed.input import Kind
from tda_embed.radii import Interleaving, Pairs, last_passing, measured_rungs
from tda_embed.radii.rules import Rule, failure_at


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
    """The covering radius that a certificate needs, and the number of uniform samples that achieves it."""
    model = SamplingModel.checked(dimension, volume, confidence)
    hypotheses = Hypotheses(
        kind=options.choice("kind", kind, get_args(Kind)),
        reach=options.length("reach", reach, zero=False),
        covering_radius=0,
        noise=options.length("noise", noise),
        relative_noise=options.fraction("relative_noise", relative_noise),
    )
    delta = sufficient_covering_radius(hypotheses, options.degree(max_degree), cech=kind == "points")
    samples = model.samples_needed(reach, delta) if delta else inf
    if samples == inf:
        raise InputError(f"No sample is dense enough: this noise is too large for reach {reach:g}.")
    return Plan(delta, int(samples), model.confidence)


def sufficient_covering_radius(
    hypotheses: Hypotheses, max_degree: int, cech: bool, rule: Rule = measured_rungs
) -> float:
    """The δ at which the check passes on the input's own distances, whatever they are. 0 if none does."""
    if hypotheses.reach == inf:
        if hypotheses.cutoff == inf:
            return inf
        hypotheses = replace(hypotheses, reach=3 * hypotheses.cutoff)
    entries = np.linspace(0, 3 * hypotheses.reach, 3000)
    bounds = hypotheses.bounds(np.append(entries[entries <= hypotheses.cutoff], hypotheses.cutoff))
    if hypotheses.cutoff < inf:
        bounds = hypotheses.bounds(np.append(bounds.entries, inf))
    every_pair = hypotheses.interleaving(
        Pairs(bounds.entries, bounds.lower, bounds.upper), 0, max_degree, cech
    )
    # The grid of entries stands for a continuum, so stay a few of its steps clear.
    delta = largest_covering_radius(every_pair, rule) - hypotheses.displacement - 3e-3 * hypotheses.reach
    return rounded_down(delta)


def largest_covering_radius(interleaving: Interleaving, rule: Rule) -> float:
    """The largest δ of the landmarks at which these pairs pass, for a finite reach. 0 if none does."""

    def passes(delta: float) -> bool:
        return failure_at(interleaving, rule, delta) is None

    least = 1e-3 * interleaving.reach
    return last_passing(passes, least, interleaving.reach, 2e-3) if passes(least) else 0.0
