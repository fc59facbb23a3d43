"""A small least-squares problem with bounds on the unknowns.

scipy's `lsq_linear` does the same. But `certify` comes here for even the smallest matrix, and importing
`scipy.optimize` would add to the command line's start-up time.
"""

import numpy as np

from tda_embed.arrays import Floats

RIDGE = 1e-12  # of the trace: makes the equations regular, and pulls what they leave undecided towards 1
CHANGES_PER_UNKNOWN = 4  # of the active set: a limit in case it cycles, as any iterate is a usable start
TINY = 1e-100  # in place of a zero that would be divided by


def bounded_least_squares(normal: Floats, right: Floats, least: Floats) -> Floats:
    """Solve the normal equations within [least, 1] by an active-set method. Ties go to 1."""
    count, ridge = len(right), RIDGE * normal.trace() + TINY
    normal, right = normal + ridge * np.eye(count), right + ridge
    values, free = np.ones(count), np.ones(count, dtype=bool)
    for _ in range(CHANGES_PER_UNKNOWN * count):
        step = np.zeros(count)
        step[free] = np.linalg.solve(normal[free][:, free], (right - normal @ values)[free])
        # The share of the step that each unknown can take before it meets a bound.
        feasible = np.where(step < 0, values - least, 1 - values) / np.maximum(abs(step), TINY)
        feasible[step == 0] = 1
        values = np.clip(values + min(1, feasible.min()) * step, least, 1)
        if feasible.min() < 1:
            free[feasible.argmin()] = False
            continue
        # Release the unknown that the residual draws most strongly away from its bound.
        residual = right - normal @ values
        inward = np.where(values > (least + 1) / 2, -residual, residual)
        inward[free] = 0
        if inward.max() <= ridge:
            break
        free[inward.argmax()] = True
    return values
