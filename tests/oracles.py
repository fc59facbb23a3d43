"""Slow, plain implementations that share no code with the package."""

from fractions import Fraction
from itertools import combinations

import numpy as np


def smallest_ball(points):
    """The radius, by trying the circumcentre of every subset."""
    best = np.inf
    for size in range(1, len(points) + 1):
        for first, *others in combinations(points, size):
            edges = np.reshape(others, (size - 1, points.shape[1])) - first
            centre = first + np.linalg.pinv(edges) @ (edges**2).sum(axis=1) / 2
            best = min(best, np.linalg.norm(points - centre, axis=1).max())
    return best


def rank(matrix, field):
    """By Gaussian elimination in exact arithmetic."""
    rows, found = [[Fraction(int(entry)) for entry in row] for row in matrix], 0
    while rows:
        row = [entry % field if field else entry for entry in rows.pop()]
        lead = next((place for place, entry in enumerate(row) if entry), None)
        if lead is not None:
            inverse = pow(int(row[lead]), -1, field) if field else 1 / row[lead]
            rows = [
                [a - other[lead] * inverse * b for a, b in zip(other, row, strict=True)] for other in rows
            ]
            rows = [[entry % field for entry in other] for other in rows] if field else rows
            found += 1
    return found


def faces(simplex):
    """Each facet with its sign in the boundary."""
    return [(simplex[:j] + simplex[j + 1 :], (-1) ** j) for j in range(len(simplex))]


def assert_same_diagrams(ours, theirs, tolerance=1e-7):
    """Equal but for bars too short to tell from rounding."""

    def tidy(bars):
        bars = np.reshape(bars, (-1, 2))
        bars = bars[bars[:, 1] - bars[:, 0] > 10 * tolerance]
        return bars[np.lexsort([np.where(bars < np.inf, bars, 0) @ [1, np.pi], bars[:, 1] == np.inf])]

    for mine, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(tidy(mine), tidy(other), atol=tolerance)
