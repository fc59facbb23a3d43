"""Program (5.3) of the paper. With q_ij = |x_i − x_j|² / d_ij²:

minimise t   subject to   |q_ij − 1| ≤ t where d_ij < ε,   and   q_ij ≥ C₂² for all pairs.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tda_embed.arrays import Floats, Integers
from tda_embed.runtime.budget import Budget

DEFAULT_TOLERANCE = (
    0.05  # the gap bounds the excess over the optimum, and a tighter one takes longer to prove
)
NEARLY_ZERO = 1e-3  # below this t the tolerance is absolute, as no relative gap closes on a bound of 0


@dataclass(frozen=True, eq=False)
class Program:
    """What an embedder is asked to do: keep the near pairs at their lengths, and let no pair collapse.

    `embed` builds one from its options. Build your own to pass to `solve`. A plugin embedder receives one,
    and reads the arguments as attributes.

    Args:
        distances: The symmetric matrix d. Zero joins duplicates, and infinity parts components.
        epsilon: Pairs with d < ε are near.
        c2: No pair may come closer than C₂·d. That least length is the pair's floor.
        targets: A matrix of lengths for the near pairs to keep, in place of d.
        floors: A matrix of least lengths for all pairs, in place of C₂·d.
        gap: The least distance between points of different components.
        n_components: The dimension of the result. None leaves it free.
        solver: "lowrank" or "cvxpy".
        tol: The relative gap between t and its lower bound at which to stop. None is 0.05.
        accept: Called now and then with candidate points. If it returns True, they are the answer, and an
            embedder that called it should return. Unless `tol` is given too, the solver proves no bound, and
            gives up once progress slows.
        random_state: The seed of the embedder's random choices.
        budget: The memory that the solve may use. By default, the budget in force.

    Example:
        Ask for a unit circle's chords in place of its arcs, and the circle itself comes back.

        >>> import tda_embed as te
        >>> import numpy as np
        >>> from tda_embed.embedding import Program, solve
        >>> arcs = te.datasets.circle(40, "even").distances
        >>> program = Program(arcs, epsilon=2.0, c2=0.5, targets=2 * np.sin(arcs / 2))
        >>> radii = np.linalg.norm(solve(program).points, axis=1)
        >>> np.allclose(radii, 1, atol=0.01)
        True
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

    @property
    def size(self) -> int:
        """The number of points."""
        return len(self.distances)

    @property
    def tolerance(self) -> float:
        """`tol`, or its default."""
        return DEFAULT_TOLERANCE if self.tol is None else self.tol

    @property
    def lengths(self) -> Floats:
        """What the near pairs should measure."""
        return self.distances if self.targets is None else self.targets

    @property
    def floor_rule(self) -> tuple[float, Floats]:
        """The floors as a factor and a matrix, which spares a second n × n array."""
        return (self.c2, self.distances) if self.floors is None else (1.0, self.floors)


def allowed_gap(program: Program, bound: float) -> float:
    """How far above a lower bound t may be."""
    return program.tolerance * max(bound, NEARLY_ZERO)


class Stress(NamedTuple):
    """Weights w on the pairs first < second, each listed once, with Σ w·|y_i − y_j|² ≥ 0 for any y."""

    first: Integers
    second: Integers
    weights: Floats


@dataclass(frozen=True, eq=False)
class Solution:
    """What a solver may return in place of bare coordinates.

    Attributes:
        points: One row for each point of the program.
        stop_reason: Why the solver stopped.
        stress: Weights on pairs whose Laplacian is positive semidefinite. The lower bound comes from them.
        iterations: The solver's own count of its steps.
    """

    points: Floats
    stop_reason: str = "finished"
    stress: Stress | None = None
    iterations: int = 0


class Embedder(Protocol):
    """Turns a program into coordinates. It sees one component at a time, without duplicates."""

    def embed(self, program: Program) -> Floats | Solution:
        """One row of coordinates for each point."""


EmbedderChoice = str | Embedder | type[Embedder]  # a name, an object or its class
