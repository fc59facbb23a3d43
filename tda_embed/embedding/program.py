"""Program (5.3) of the paper. With q_ij = |x_i − x_j|² / d_ij²:

minimise t   subject to   |q_ij − 1| ≤ t where d_ij < ε,   and   q_ij ≥ C₂² for all pairs.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from tda_embed.arrays import Floats
from tda_embed.runtime.budget import Budget


@dataclass(frozen=True, eq=False)
class Program:
    """What an embedder is asked to do.

    Attributes:
        distances: The symmetric matrix d. Zero joins duplicates, and infinity parts components.
        epsilon: Pairs with d < ε are near.
        c2: No pair may come closer than C₂·d.
        targets: Lengths for the near pairs to keep, in place of d.
        floors: Least lengths of all pairs, in place of C₂·d.
        gap: The least distance between points of different components.
        n_components: The dimension of the result. None leaves it free.
        solver: "lowrank" or "cvxpy".
        tol: The relative gap between t and its lower bound at which to stop.
        accept: Called now and then with candidate points. If it returns True, they are the answer.
    """

    distances: Floats
    epsilon: float
    c2: float
    targets: Floats | None = None
    floors: Floats | None = None
    gap: float = 0.0
    n_components: int | None = None
    solver: str = "lowrank"
    tol: float | None = None
    accept: Callable[[Floats], bool] | None = None
    random_state: int = 0
    budget: Budget = field(default_factory=Budget.of)
