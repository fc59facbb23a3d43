"""The paper's constants, for reach α (which may be infinite) and intrinsic diameter D:

C₁ = 1/(3√3·α),   C̄₂ = min(2/π, 2α/D),   g(s) = (1 + C₁s/C₂)·s/C₂,   ρ(δ) = (1 + C₁δ)·δ.
"""

from math import isinf, pi, sin, sqrt, ulp


def c1_of(reach: float) -> float:
    """C₁ of Lemma A.1: d ≤ |x − y| + C₁|x − y|² wherever d < α."""
    return 1 / (3 * sqrt(3) * reach)


def largest_c2(reach: float, diameter: float) -> float:
    """C̄₂ of Lemma A.2: no chord is shorter than C̄₂ times its geodesic."""
    return 2 / pi if isinf(reach) or diameter == 0 else min(2 / pi, 2 * reach / diameter)


def rho(delta: float, c1: float) -> float:
    """ρ(δ) of Proposition 6.4."""
    return (1 + c1 * delta) * delta if c1 else delta


def g(radius: float, c1: float, c2: float) -> float:
    """The next radius of the interleaving: σ′ = g(σ) and σ = g(σ″)."""
    return rho(radius / c2, c1)


def g_inverse(radius: float, c1: float, c2: float) -> float:
    """The root of equation (6.1), in a form that does not cancel as C₁ tends to 0."""
    return radius if isinf(radius) else 2 * c2 * radius / (1 + sqrt(1 + 4 * c1 * radius))


def a_priori_distortion(epsilon: float, reach: float) -> float | None:
    """2C₁ε, which bounds t, and the relative error in (5.1) and (5.2). The paper needs ε ≤ α for it."""
    if isinf(reach):
        return 0.0
    return 2 * c1_of(reach) * epsilon if epsilon <= reach else None


def epsilon_for(distortion: float, reach: float) -> float:
    """The largest ε ≤ α at which the shape's own points are sure to have at most this distortion.

    Their chords obey φ(d) ≤ |x − y| ≤ d with φ(d) = 2α·sin(d/2α), so their t is at most 1 − (φ(ε)/ε)².
    That is about ε²/12α², and allows a far larger ε than the paper's 2C₁ε.
    """
    from scipy.optimize import bisect

    def excess(share: float) -> float:
        chord_ratio = 2 * sin(share / 2) / share if share else 1.0
        return 1 - chord_ratio**2 - distortion

    if excess(1.0) <= 0:
        return reach
    return float(bisect(excess, 0.0, 1.0, xtol=ulp(1.0))) * reach
