"""The paper's constants, and the radii that its formulas propose."""

from dataclasses import dataclass
from functools import partial

from tda_embed.core.bounds import up
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import Rung, Rungs
from tda_embed.embedding import constants
from tda_embed.errors import InputError


@dataclass(frozen=True)
class Constants:
    """The paper's C₁, C₂, ε and ρ(δ), and the σ″ and σ′ that its formulas give for the first rung's σ."""

    c1: float
    c2: float
    epsilon: float
    rho: float
    sigma_double_prime: float
    sigma: float
    sigma_prime: float

    @classmethod
    def of(cls, theorem: Reach, c2: float, epsilon: float, sigma: float) -> "Constants":
        c1 = constants.c1_of(theorem.reach)
        inner, outer = constants.g_inverse(sigma, c1, c2), constants.g(sigma, c1, c2)
        return cls(c1, c2, epsilon, constants.rho(theorem.covering_radius, c1), inner, sigma, outer)


def paper_rungs(theorem: Theorem, pairs: Pairs, delta: float, c2: float) -> Rungs:
    """σ = g(σ″) and σ′ = g(σ), twice over."""
    if not isinstance(theorem, Reach):
        raise InputError("radii='paper' needs a reach.")
    g = partial(constants.g, c1=constants.c1_of(theorem.reach), c2=c2)

    def rung(inner: float) -> Rung:
        return Rung(inner, g(inner), g(g(inner)))

    first = rung(up(delta))
    return first, rung(up(theorem.by_projection(first)))
