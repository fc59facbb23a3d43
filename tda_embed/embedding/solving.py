"""`solve`: run an embedder on a program, and measure what comes back."""

from dataclasses import replace
from math import sqrt

from tda_embed.arrays import Floats, read_only
from tda_embed.embedding.componentwise.driver import embed_components
from tda_embed.embedding.componentwise.split import ComponentSplit
from tda_embed.embedding.duality.bound import lower_bound
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.program import EmbedderChoice, Program
from tda_embed.embedding.result import Embedding
from tda_embed.errors import InputError
from tda_embed.runtime.blas import one_blas_thread
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.registry import name_of, resolve

SOLVERS = ("lowrank", "cvxpy")
BYTES_PER_ENTRY = 6  # half a float64 matrix for the proof's factor, and some masks
BYTES_PER_POINT = 40_000  # the working set, the preconditioner and the L-BFGS vectors


def solve(program: Program, embedder: EmbedderChoice = "sdp") -> Embedding:
    """Embed the points of a `Program`, and measure the result.

    Use this in place of `embed` to set lengths or floors of your own, or to stop as soon as the points pass a
    test. Repeated points get the same coordinates, and components are embedded one by one and set apart.

    Args:
        program: The distances, and what the coordinates must achieve.
        embedder: "sdp", "mds", "mvu", the name of an installed plugin, or an object or class with
            `embed(program)`.

    Returns:
        An `Embedding`. Its figures refer to the distances and C₂, even if the program has targets or floors.

    Example:
        Stop at the first points that lie within 1.5 of their centre.

        >>> import tda_embed as te
        >>> from tda_embed.embedding import Program, solve
        >>> def compact(points):
        ...     return ((points - points.mean(axis=0)) ** 2).sum(axis=1).max() < 1.5**2
        >>> D = te.datasets.circle(40, "even").distances
        >>> solve(Program(D, epsilon=0.5, c2=0.5, accept=compact)).stop_reason
        'accepted'
    """
    _validate(program)
    method = resolve("embedder", embedder)
    require_memory(program.size, program.budget)
    split = ComponentSplit(program)
    if len(split.parts[0]) < program.size:  # each component then gets its own copy of the matrices
        require_memory(sum(map(len, split.parts)), program.budget, copies=len(_matrices(program)))
    with one_blas_thread():
        solution = embed_components(split, method, embedder)
    # The result's figures refer to d and C₂, whatever targets and floors the embedder aimed at.
    plain = replace(split.program, targets=None, floors=None)
    ratios = measure_ratios(replace(plain, c2=1.0), solution.points)
    return Embedding(
        points=read_only(solution.points),
        distortion=ratios.distortion,
        lower_bound=0.0 if solution.stress is None else lower_bound(plain, solution.stress),
        epsilon=program.epsilon,
        c2=program.c2,
        stop_reason=solution.stop_reason,
        embedder=name_of("embedder", embedder),
        near_ratios=(sqrt(ratios.least), sqrt(ratios.greatest)),
        least_ratio=sqrt(ratios.least_floor_ratio),
        distances=read_only(plain.distances),
        stress=solution.stress,
        iterations=solution.iterations,
    )


def require_memory(size: int, budget: Budget, copies: int = 0) -> None:
    """Refuse a solve that would not fit, with `copies` of the matrix that are yet to be made."""
    needed = (8 * copies + BYTES_PER_ENTRY) * size**2 + BYTES_PER_POINT * size
    budget.require(needed, f"Embedding {size} points", "Embed a subset and place the rest")


def _matrices(program: Program) -> dict[str, Floats]:
    named = {"distances": program.distances, "targets": program.targets, "floors": program.floors}
    return {name: matrix for name, matrix in named.items() if matrix is not None}


def _validate(program: Program) -> None:
    """The kernels do not check their indices, so a program built by hand is checked here."""
    if program.solver not in SOLVERS:
        raise InputError(f"Unknown solver {program.solver!r}. Choose from: {', '.join(SOLVERS)}.")
    for name, matrix in _matrices(program).items():
        if not (matrix.shape == (program.size, program.size) and matrix.size and matrix.min() >= 0):
            raise InputError(
                f"The program's {name} must be a square matrix of numbers ≥ 0, a row for each point."
            )
