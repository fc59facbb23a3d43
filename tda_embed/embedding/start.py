"""Where the low-rank solver starts: classical scaling, with each axis shrunk to suit the near pairs.

On a curved shape the later axes of classical scaling are ripples that stretch short distances. The ratios
q are linear in the axes' squared scales, so a bounded least-squares fit of q ≈ 1 irons the ripples out.
The solver then moves the points only as far as the constraints push them, so a flat shape stays flat.
"""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.pairs import survey
from tda_embed.embedding.program import Program
from tda_embed.embedding.scaling import classical_scaling

FIRST_DIMENSION = 8
LARGEST_DIMENSION = 128
PAIRS_PER_POINT = 8
ENOUGH_LENGTH = 0.9
WORST_STRETCH = 3.0


def fitted_axes(program: Program) -> tuple[Floats, Floats]:
    """The axes of classical scaling, and a factor between 0 and 1 for each."""
    dimension = FIRST_DIMENSION
    while True:
        axes = classical_scaling(program.distances, dimension)
        first, second = np.divmod(survey(program, axes, strain=0, quota=PAIRS_PER_POINT).near, program.size)
        shares = ((axes[first] - axes[second]) / program.lengths[first, second][:, None]) ** 2
        ratios = shares.sum(axis=1, keepdims=True)
        # Near pairs that mostly fall short are a sign of dimensions not yet seen.
        short = (ratios < ENOUGH_LENGTH).sum() > 0.75 * len(ratios)
        if not short or axes.shape[1] < dimension or dimension == LARGEST_DIMENSION:
            break
        dimension *= 2
    shares /= np.maximum(ratios / WORST_STRETCH**2, 1)  # so that no near-duplicate dominates
    return axes, np.sqrt(_bounded_fit(shares.T @ shares, shares.sum(axis=0)))


def tightened(program: Program, points: Floats, parents: Integers, children: Integers) -> Floats:
    """Pull in each child that is far too distant from its parent, as noise leaves a near-duplicate."""
    lengths = program.lengths[parents, children]
    if (np.linalg.norm(points[parents] - points[children], axis=1) <= WORST_STRETCH * lengths).all():
        return points
    points = points.copy()
    for parent, child, length in zip(parents, children, lengths, strict=True):
        edge = points[child] - points[parent]
        if (stretch := np.linalg.norm(edge) / length) > WORST_STRETCH:
            points[child] = points[parent] + edge / stretch
    return points


def _bounded_fit(normal: Floats, right: Floats) -> Floats:
    """Solve the normal equations within [0, 1] by an active-set method. What they leave open stays at 1."""
    ridge = 1e-12 * normal.trace() + 1e-100
    normal, right = normal + ridge * np.eye(len(right)), right + ridge
    values, free = np.ones(len(right)), np.ones(len(right), dtype=bool)
    for _ in range(4 * len(right)):
        step = np.zeros(len(right))
        step[free] = np.linalg.solve(normal[free][:, free], (right - normal @ values)[free])
        room = np.where(step < 0, values, 1 - values) / np.maximum(abs(step), 1e-100) + (step == 0)
        values = np.clip(values + min(1, room.min()) * step, 0, 1)
        if room.min() < 1:
            free[room.argmin()] = False
            continue
        inward = (right - normal @ values) * np.where(values > 0.5, -1, 1) * ~free
        if inward.max() <= ridge:
            break
        free[inward.argmax()] = True
    return values
