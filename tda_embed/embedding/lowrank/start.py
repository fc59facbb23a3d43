"""Where the low-rank solver starts: classical scaling of the lengths, each axis fitted to the near pairs.

On a curved shape the later axes of classical scaling oscillate, and stretch short distances. The ratios q
are linear in the axes' squared scales, so a bounded least-squares fit of q ≈ 1 suppresses those axes.
The solver then moves the points only as far as the constraints push them, so a flat shape stays flat.
"""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.geometry.scaling import classical_scaling
from tda_embed.embedding.program import Program

FIRST_RANK = 8  # two SIMD vectors: fewer axes make a step cheaper, and local minima likelier
LARGEST_FIRST_RANK = 128  # bounds the cost of the start, as the solver can still add axes
PAIRS_PER_POINT = 8  # the fit has one unknown for each axis, so a sample of the near pairs is enough
# If over this share of the near pairs have a q under this, the shape has dimensions not yet seen.
SHORT_SHARE, SHORT_RATIO = 0.75, 0.9
WORST_STRETCH = 3.0  # a pair stretched further is taken for a near-duplicate that noise has parted
NARROW_AXIS_HANDICAP = 0.01  # just enough that a narrow axis loses a tie against a wide one
FLAT_MISFIT = 0.1  # a misfit well under this share of the widest axis's variance is noise, not curvature
# In units of the misfit: the variance that an axis may lose, and the least that it needs to be protected.
# Higher values suppress more oscillation, and let noise shrink more of a true axis.
REMOVABLE_VARIANCE, PROTECTED_VARIANCE = 2, 0.5
SAMPLED_ROWS = 32  # what holds on these rows is close enough, and spares a pass over the matrix
LEAST_TARGET = 0.5  # of the floor, and of d up to ε: chords pass, and zeros that fill the far entries do not
SPECTRAL_GAP = 2  # a fall in extent by this factor parts a shape's own axes from its overtones
RIDGE = 1e-12  # of the trace: just enough to make the normal equations regular
LEAST_VARIANCE = 1e-300  # in place of a zero that would be divided by


def fitted_axes(program: Program) -> tuple[Floats, Floats]:
    """The axes of classical scaling, and a factor between 0 and 1 for each."""
    model = _model_distances(program)
    axes, shares = _enough_axes(program, model)
    ratios = shares.sum(axis=1, keepdims=True)
    shares /= np.maximum(ratios / WORST_STRETCH**2, 1)  # so that no near-duplicate dominates
    variances = np.maximum(axes.var(axis=0), LEAST_VARIANCE)
    right = shares.sum(axis=0) * (1 - NARROW_AXIS_HANDICAP * (1 - variances / variances[0]))
    # An axis that stands clear of the misfit shrinks only as far as that explains. A few noisy near pairs
    # would otherwise squeeze a flat shape.
    misfit = _misfit(model, axes)
    removable = REMOVABLE_VARIANCE * misfit * min(1, misfit / (FLAT_MISFIT * variances[0]))
    least = np.where(variances > max(removable, PROTECTED_VARIANCE * misfit), 1 - removable / variances, 0)
    return axes, np.sqrt(_bounded_least_squares(shares.T @ shares, right, least))


def _model_distances(program: Program) -> Floats:
    """The targets, unless their far entries, which bind nothing, are plainly not meant as lengths."""
    if program.targets is None:
        return program.distances
    some, (factor, floors) = _some_rows(program.size), program.floor_rule
    least = np.maximum(factor * floors[some], program.distances[some].clip(max=program.epsilon))
    return program.targets if (program.targets[some] >= LEAST_TARGET * least).all() else program.distances


def axes_before_gap(axes: Floats) -> int | None:
    """How many axes of classical scaling precede the steepest fall in extent, if there is a clear one."""
    extents = axes.std(axis=0)
    falls = extents[:-1] / extents[1:]
    return int(falls.argmax()) + 1 if falls.max(initial=0) > SPECTRAL_GAP else None


def _bounded_least_squares(normal: Floats, right: Floats, least: Floats) -> Floats:
    """Solve the normal equations within [least, 1]. What they leave undecided goes to 1."""
    if (normal.sum(axis=1) <= right).all():  # every factor would rise from 1, if it could
        return np.ones(len(right))
    from scipy.optimize import lsq_linear

    ridge = RIDGE * (normal.trace() or 1)
    root = np.linalg.cholesky(normal + ridge * np.eye(len(right)))
    lower = np.minimum(least, 1 - RIDGE)  # scipy wants room between the bounds
    found = lsq_linear(root.T, np.linalg.solve(root, right + ridge), (lower, 1), method="bvls")
    return np.asarray(np.clip(found.x, lower, 1))


def _enough_axes(program: Program, model: Floats) -> tuple[Floats, Floats]:
    """The axes, and for a sample of the near pairs each axis's share of q."""
    rank = FIRST_RANK
    while True:
        axes = classical_scaling(model, rank)
        sample = measure_ratios(program, axes, min_strain=0, per_row=PAIRS_PER_POINT).strained_pairs
        first, second = np.divmod(sample, program.size)
        shares = ((axes[first] - axes[second]) / program.lengths[first, second][:, None]) ** 2
        mostly_short = (shares.sum(axis=1) < SHORT_RATIO).sum() > SHORT_SHARE * len(shares)
        if not mostly_short or axes.shape[1] < rank or rank == LARGEST_FIRST_RANK:
            return axes, shares
        rank *= 2


def _misfit(distances: Floats, axes: Floats) -> float:
    """The root mean square of (|x_i − x_j|² − d²)/2 on some rows: the variance that the axes leave out."""
    some = _some_rows(len(axes))
    norms = (axes**2).sum(axis=1)
    errors = norms[some, None] + norms - 2 * axes[some] @ axes.T - distances[some] ** 2
    errors = errors[np.isfinite(errors)] / (norms.max() or 1)
    return float(norms.max() * np.sqrt(np.mean(errors**2)) / 2)


def _some_rows(size: int) -> slice:
    return slice(None, None, 1 + size // SAMPLED_ROWS)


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
