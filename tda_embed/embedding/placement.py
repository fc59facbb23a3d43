"""Coordinates for new points, from their distances to embedded ones.

A new point starts from a linear fit to its nearest anchors. Damped Gauss–Newton steps then reduce
Σ (|x − x_j| / h(d_j) − 1)², where h is the embedding's own map from distance to length. Aiming at d itself
would lift the point off a curved shape, since the anchors' chords are shorter than their geodesics.

A block of points takes its steps together. scipy's `least_squares` takes one point at a time, and is
about ten times slower.
"""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from tda_embed.arrays import Booleans, Floats
from tda_embed.errors import InputError
from tda_embed.input import require_array_like
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import task

LEAST_ANCHORS = 24  # more average out more error, but reach further round a curved shape
GAUSS_NEWTON_STEPS = 14  # fixed, so that a row's result does not depend on the others in its block
RIDGE = 0.03  # for each anchor: keeps a point near the anchors along axes that they do not span
DAMPING_AFTER_SUCCESS, DAMPING_AFTER_FAILURE = 0.2, 10  # factors, as in Levenberg–Marquardt
LEAST_RELATIVE_RIDGE = 1e-14  # of the normal matrix's trace: less would be lost in rounding
COINCIDENT = 1e-12  # of the farthest anchor's distance: a point this near an anchor is put on it
NEAREST_WEIGHTED = 0.2  # of the same: nearer anchors weigh no more in the linear fit, or one would rule it
# h is estimated from this many embedded points, in this many bins: more would cost time and add noise.
CALIBRATION_POINTS, CALIBRATION_BINS = 200, 16
LEAST_CALIBRATED_RATIO = 1e-3  # keeps h positive where the embedding has collapsed
ENTRIES_PER_BLOCK = 2**21  # bounds the temporary arrays, and the wait for Ctrl-C
BYTES_PER_ENTRY = 100  # over all those arrays


def place(distances: Floats, points: Floats, to_embedded: ArrayLike) -> Floats:
    """One row of coordinates for each row of `to_embedded`. A single row gives a single point."""
    rows = _validated(to_embedded, len(points))
    table = np.atleast_2d(rows)
    count = min(len(points), max(LEAST_ANCHORS, 2 * points.shape[1]))
    calibration = _calibration(distances, points, count)
    placed = np.empty((len(table), points.shape[1]))
    entries = int(min(ENTRIES_PER_BLOCK, Budget.of().limit / BYTES_PER_ENTRY))
    block = max(1, entries // max(len(points), count * max(count, points.shape[1])))
    with task("Placing points", len(table)) as advance:
        for start in range(0, len(table), block):
            some = table[start : start + block].astype(np.float64)
            placed[start : start + block] = _place_block(points, some, count, calibration, start)
            advance(len(some))
    return placed if rows.ndim == 2 else placed[0]


def _validated(to_embedded: ArrayLike, size: int) -> Floats:
    require_array_like(to_embedded)
    try:
        rows = np.asarray(to_embedded)
    except ValueError as error:
        raise InputError(f"The distances to the embedded points are not a table: {error}") from error
    if rows.dtype.kind not in "fiu" or rows.ndim not in (1, 2) or rows.shape[-1] != size:
        raise InputError(
            f"Each new point needs a row of {size} distances, one to each embedded point; "
            f"got an array of shape {rows.shape} and type {rows.dtype}."
        )
    if rows.size and not rows.min() >= 0:
        row, column = np.argwhere(~(np.atleast_2d(rows) >= 0))[0]
        raise InputError(f"The distance in row {row}, column {column} is negative or not a number.")
    return rows


def _calibration(distances: Floats, points: Floats, count: int) -> tuple[Floats, Floats]:
    """Knots (d, h(d)/d): the median ratio in bins of distance, over some points and their neighbours."""
    some = np.arange(0, len(points), ceil(len(points) / CALIBRATION_POINTS))
    neighbours = np.argsort(distances[some], axis=1)[:, : 2 * count]
    given = distances[some[:, None], neighbours]
    counted = (given > 0) & np.isfinite(given)
    if not counted.any():
        return np.ones(1), np.ones(1)
    ratios = np.linalg.norm(points[some, None] - points[neighbours], axis=2)[counted] / given[counted]
    given = given[counted]
    bins = np.array_split(np.argsort(given), min(CALIBRATION_BINS, len(given)))
    return np.array([np.median(given[b]) for b in bins]), np.array([np.median(ratios[b]) for b in bins])


def _place_block(
    points: Floats, rows: Floats, count: int, calibration: tuple[Floats, Floats], offset: int
) -> Floats:
    anchors = np.argpartition(rows, count - 1, axis=1)[:, :count]
    given = np.take_along_axis(rows, anchors, axis=1)
    closest = np.arange(len(rows)), given.argmin(axis=1)
    if np.isinf(given[closest]).any():
        lost = offset + np.isinf(given[closest]).argmax()
        raise InputError(f"Row {lost} has no finite distance to an embedded point, so it cannot be placed.")
    origins = points[anchors[closest]]
    moving = given[closest] > COINCIDENT * given.max(axis=1, where=np.isfinite(given), initial=0)
    given = given[moving]
    # Work about the nearest anchor, in units of the farthest.
    known = np.isfinite(given)
    units = given.max(axis=1, where=known, initial=0, keepdims=True)
    given = np.where(known, given, units)
    lengths = given * np.maximum(np.interp(given, *calibration), LEAST_CALIBRATED_RATIO) / units
    sites = (points[anchors[moving]] - origins[moving, None]) / units[..., None]
    origins[moving] += units * _refined(_interpolated(sites, lengths, known), sites, lengths, known)
    return np.asarray(origins)


def _interpolated(sites: Floats, lengths: Floats, known: Booleans) -> Floats:
    """Subtracting the equation |x|² = ℓ₀² of the anchor at the origin makes the others linear in x."""
    nearest = lengths.min(axis=1, keepdims=True)
    scales = np.where(known, 1 / np.maximum(lengths, NEAREST_WEIGHTED) ** 2, 0)
    products = ((sites**2).sum(axis=2) + nearest**2 - lengths**2) / 2
    guess = _ridge_solve(sites * scales[..., None], products * scales, RIDGE * known.sum(axis=1))
    # No anchor tells which way to go when they all coincide, so any way will do.
    undecided = ~guess.any(axis=1)
    guess[undecided, 0] = nearest[undecided, 0]
    guess *= nearest / np.maximum(np.linalg.norm(guess, axis=1, keepdims=True), nearest)
    return guess


def _refined(guess: Floats, sites: Floats, lengths: Floats, known: Booleans) -> Floats:
    def linearised(at: Floats) -> tuple[Floats, Floats]:
        offsets = at[:, None] - sites
        norms = np.maximum(np.linalg.norm(offsets, axis=2), 1e-100)
        scales = np.where(known, 1 / (norms * lengths), 0)
        return offsets * scales[..., None], np.where(known, 1 - norms / lengths, 0)

    damping = RIDGE * known.sum(axis=1)
    slopes, errors = linearised(guess)
    for _ in range(GAUSS_NEWTON_STEPS):
        trial = guess + _ridge_solve(slopes, errors, damping)
        new_slopes, new_errors = linearised(trial)
        better = (new_errors**2).sum(axis=1) < (errors**2).sum(axis=1)
        guess[better], slopes[better], errors[better] = trial[better], new_slopes[better], new_errors[better]
        damping *= np.where(better, DAMPING_AFTER_SUCCESS, DAMPING_AFTER_FAILURE)
    return guess


def _ridge_solve(matrices: Floats, targets: Floats, ridges: Floats) -> Floats:
    """A stack of ridge regressions. A very near anchor raises the ridge enough to keep them regular."""
    transposed = matrices.transpose(0, 2, 1)
    ridges = ridges + LEAST_RELATIVE_RIDGE * (matrices**2).sum(axis=(1, 2))
    normal = transposed @ matrices + ridges[:, None, None] * np.eye(matrices.shape[2])
    return np.asarray(np.linalg.solve(normal, transposed @ targets[..., None])[..., 0])
