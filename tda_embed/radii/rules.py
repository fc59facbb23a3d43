"""Rules that propose radii. They need no trust, because `Interleaving.check` decides."""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt

from tda_embed.radii.check import Failure, Interleaving, Rung, Rungs, up

Rule = Callable[[Interleaving], Rungs]


def measured_rungs(interleaving: Interleaving) -> Rungs:
    """The least radii that the pairs allow, a hair up so that they pass on another processor too."""
    delta = up(interleaving.covering_radius)
    sigma = up(interleaving.least_first_sigma(delta))
    first = Rung(delta, sigma, up(interleaving.outer(sigma, 1)))
    proposals = []
    for r in map(up, interleaving.middle_radii(first)):
        sigma = max(first.sigma, up(interleaving.least_second_sigma(first, r)))
        proposals.append(Rung(r, sigma, up(interleaving.outer(sigma, 2))))
        if proposals[-1].sigma_prime < interleaving.reach:
            return first, proposals[-1]
    return first, proposals[0]


def paper_rungs(interleaving: Interleaving, g: Callable[[float], float]) -> Rungs:
    """σ = g(σ″) and σ′ = g(σ), twice over."""

    def rung(inner: float) -> Rung:
        return Rung(inner, g(inner), g(g(inner)))

    first = rung(up(interleaving.covering_radius))
    return first, rung(up(interleaving.middle_radii(first)[0]))


def last_passing(passes: Callable[[float], bool], passing: float, failing: float, tolerance: float) -> float:
    """Bisect between two positive values, in either order, to a ratio of 1 + tolerance."""
    while max(passing / failing, failing / passing) > 1 + tolerance:
        middle = sqrt(passing) * sqrt(failing)
        passing, failing = (middle, failing) if passes(middle) else (passing, middle)
    return passing


def failure_at(interleaving: Interleaving, rule: Rule, delta: float) -> Failure | None:
    """What would fail on the same pairs if the landmarks covered within another radius."""
    trial = replace(interleaving, covering_radius=delta)
    return trial.check(rule(trial))
