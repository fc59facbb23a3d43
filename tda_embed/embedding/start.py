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
RIPPLE_TAX = 0.01
FLAT = 0.1  # a misfit well under this share of the widest axis's variance is noise, not curvature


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
    variances = np.maximum(axes.var(axis=0), 1e-300)
    # Narrow axes are paid slightly less for their length, or they would win ties against the true ones.
    rewards = shares.sum(axis=0) * (1 - RIPPLE_TAX * (1 - variances / variances[0]))
    # An axis that stands clear of the misfit shrinks only as far as that explains. A few noisy near pairs
    # would otherwise squeeze a flat shape.
    misfit = _misfit(program.distances, axes)
    slack = 2 * misfit * min(1, misfit / (FLAT * variances[0]))
    least = np.where(variances > max(slack, misfit / 2), 1 - slack / variances, 0)
    return axes, np.sqrt(_bounded_fit(shares.T @ shares, rewards, least))


def _misfit(distances: Floats, axes: Floats) -> float:
    """The root mean square of (|x_i − x_j|² − d²)/2 on some rows: the variance that the axes leave out."""
    some = slice(None, None, 1 + len(axes) // 32)
    norms = (axes**2).sum(axis=1)
    errors = norms[some, None] + norms - 2 * axes[some] @ axes.T - distances[some] ** 2
    errors = errors[np.isfinite(errors)] / (norms.max() or 1)
    return float(norms.max() * np.sqrt(np.mean(errors**2)) / 2)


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


def _bounded_fit(normal: Floats, right: Floats, least: Floats) -> Floats:
    """Solve the normal equations within [least, 1] by an active-set method. Ties go to 1."""
    ridge = 1e-12 * normal.trace() + 1e-100
    normal, right = normal + ridge * np.eye(len(right)), right + ridge
    values, free = np.ones(len(right)), np.ones(len(right), dtype=bool)
    for _ in range(4 * len(right)):
        step = np.zeros(len(right))
        step[free] = np.linalg.solve(normal[free][:, free], (right - normal @ values)[free])
        room = np.where(step < 0, values - least, 1 - values) / np.maximum(abs(step), 1e-100) + (step == 0)
        values = np.clip(values + min(1, room.min()) * step, least, 1)
        if room.min() < 1:
            free[room.argmin()] = False
            continue
        inward = (right - normal @ values) * np.where(values > (least + 1) / 2, -1, 1) * ~free
        if inward.max() <= ridge:
            break
        free[inward.argmax()] = True
    return values
