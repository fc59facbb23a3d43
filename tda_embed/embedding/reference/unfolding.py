"""Maximum variance unfolding (Weinberger and Saul)."""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.geometry.scaling import centred, coordinates
from tda_embed.embedding.geometry.spanning_tree import spanning_tree
from tda_embed.embedding.program import Program
from tda_embed.embedding.reference.gram import (
    LARGEST_IN_PROCESS,
    PairLengths,
    choose_backend,
    length_unit,
    run_backend,
)
from tda_embed.runtime.processes import interruptibly

SHORTEST_LENGTH = 1e-6  # of the mean distance: a pair at distance 0 must still hold its ends together


def unfold(program: Program, strict: bool) -> Floats:
    """Maximise the variance. A spanning tree joins what the near pairs leave loose, to keep it finite."""
    backend, unit = choose_backend(program, has_interior=not strict), length_unit(program)
    held = program.distances < program.epsilon
    parents, children = spanning_tree(program.distances)
    held[parents, children] = held[children, parents] = True
    pairs = PairLengths.of(held, np.maximum(program.distances / unit, SHORTEST_LENGTH))
    long = program.size > LARGEST_IN_PROCESS
    return unit * interruptibly(
        "Unfolding", program.budget, _maximise_variance, program.size, pairs, strict, backend, long=long
    )


def _maximise_variance(size: int, pairs: PairLengths, strict: bool, backend: str) -> Floats:
    import cvxpy

    gram = cvxpy.Variable((size, size), PSD=True)
    # The variance, less the squared centre: a shift that cost nothing would leave the optimum unbounded.
    variance = cvxpy.trace(gram) / size - 2 * cvxpy.sum(gram) / size**2
    slack = cvxpy.multiply(pairs.lengths, pairs.ratios(gram) - 1)
    run_backend(cvxpy.Problem(cvxpy.Maximize(variance), [slack == 0 if strict else slack <= 0]), backend)
    return coordinates(centred(np.array(gram.value)))
