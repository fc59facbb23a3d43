"""The radius at which the Voronoi cells of some points meet inside their balls, with checked bounds.

Put the first point at the origin, and take the last radius as the unit. Its cell is y·z ≤ |y|²/2 + s for
every other point y, where the slack s lets cells overlap a little. The radius is the least |z| in the cell
with equality for the simplex's own points. Goldfarb and Idnani's dual active-set method finds it, and is not
trusted: `_upper_bound` checks its point, and `_lower_bound` its multipliers. docs/theorem.md has the proof.
"""

from math import inf, sqrt

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.runtime.compiled import kernel

FARTHEST = 1 + 1e-9  # a little past the last radius, so that a bound has room to clear it
_CHUNK = 32
_MOST_STEPS = 200
_FLAT = 1e-36  # a squared height that is only rounding


@kernel()
def rounding_error(dimension: int) -> float:
    """More than float64 can lose in y·z − |y|²/2, with |y| ≤ 2 and |z| ≤ 1."""
    return 1e-15 * (dimension + 6)


@kernel(inline="always")
def _excess(offsets: Floats, halves: Floats, row: int, z: Floats) -> float:
    """y·z − |y|²/2."""
    total = -halves[row]
    for axis in range(len(z)):
        total += offsets[row, axis] * z[axis]
    return float(total)


@kernel(inline="always")
def _place(points: Floats, origin: int, point: int, unit: float, offsets: Floats, row: int) -> float:
    """Write a point's y into a row. Returns |y|²/2."""
    square = 0.0
    for axis in range(points.shape[1]):
        offsets[row, axis] = (points[point, axis] - points[origin, axis]) / unit
        square += offsets[row, axis] ** 2
    return square / 2


@kernel(inline="always")
def _crossed_wall(
    walls: Floats, nearest: Floats, z: Floats, square: float, excess: Floats, allowed: float
) -> int:
    """A neighbour whose excess at z is more than is allowed, or −1. `walls` has y and |y|²/2 in chunks."""
    for chunk in range(len(nearest)):
        if nearest[chunk] < 2.001 * square:  # no point farther than 2|z| has an excess
            for lane in range(_CHUNK):
                excess[lane] = -walls[chunk, len(z), lane]
            for axis in range(len(z)):
                along = z[axis]
                for lane in range(_CHUNK):
                    excess[lane] += walls[chunk, axis, lane] * along
            worst, most = -1, allowed
            for lane in range(_CHUNK):
                if excess[lane] > most:
                    worst, most = lane, excess[lane]
            if worst >= 0:
                return chunk * _CHUNK + worst
    return -1


@kernel(inline="always")
def _orthogonalise(offsets: Floats, row: int, basis: Floats, triangle: Floats, place: int) -> float:
    """Gram–Schmidt: y = `basis[place]` + Σ `triangle[place, a]`·`basis[a]`. Returns its squared height."""
    dimension, before = offsets.shape[1], 0.0
    for axis in range(dimension):
        basis[place, axis] = offsets[row, axis]
        before += offsets[row, axis] ** 2
    for sweep in range(2):
        for a in range(place):
            share = 0.0
            for axis in range(dimension):
                share += basis[a, axis] * basis[place, axis]
            share *= triangle[a, a]  # the diagonal holds 1/height²
            triangle[place, a] = triangle[place, a] + share if sweep else share
            for axis in range(dimension):
                basis[place, axis] -= share * basis[a, axis]
        height = 0.0
        for axis in range(dimension):
            height += basis[place, axis] ** 2
        if height > 0.2 * before:  # otherwise digits were lost, and a second sweep restores them
            break
    triangle[place, place] = 1 / max(height, _FLAT)
    return height


@kernel(inline="always")
def _upper_bound(offsets: Floats, first: int, last: int, z: Floats) -> float:
    """The distance from z to the farthest of the origin and these rows."""
    most = 0.0
    for axis in range(len(z)):
        most += z[axis] ** 2
    for row in range(first, last):
        square = 0.0
        for axis in range(len(z)):
            square += (z[axis] - offsets[row, axis]) ** 2
        most = max(most, square)
    return sqrt(most)


@kernel(inline="always")
def _lower_bound(
    offsets: Floats, halves: Floats, active: Integers, weights: Floats, count: int, own: int, slack: float
) -> float:
    """Any z in all the cells has (Σ μy)·z ≥ Σ μ|y|²/2 − s·Σ|μ|, if μ ≤ 0 off the rows from `own` on."""
    value = total = square = 0.0
    for a in range(count):
        if active[a] < own:
            weights[a] = min(weights[a], 0.0)
        value += weights[a] * halves[active[a]]
        total += abs(weights[a])
    for axis in range(offsets.shape[1]):
        along = 0.0
        for a in range(count):
            along += weights[a] * offsets[active[a], axis]
        square += along * along
    error = total * rounding_error(offsets.shape[1] + count)
    bound = (value - total * slack - error) / (sqrt(square) + error)
    return bound if 0 < bound < inf else 0.0


@kernel()
def meeting_radii(
    points: Floats, neighbours: tuple[Integers, Integers], simplices: Integers, unit: float, slack: float
) -> tuple[Floats, Floats]:
    """A lower and an upper bound for each simplex. The upper is infinite unless the cells were seen to meet.

    `neighbours` are pairs, sorted by their first point, that name every wall of its cell within `unit`.
    Nearest first is quickest, and so are simplices in runs with the same first vertex.
    """
    (owners, others), dimension, size = neighbours, points.shape[1], simplices.shape[1] - 1
    lower, upper = np.empty(len(simplices)), np.full(len(simplices), inf)
    allowed, room = slack / 2 - rounding_error(dimension), min(dimension, _MOST_STEPS) + 1
    z, excess, active = np.empty(dimension), np.empty(_CHUNK), np.empty(room, np.int64)
    basis, triangle = np.empty((room, dimension)), np.empty((room, room))
    weights, rates = np.empty(room), np.empty(room)
    simplex = 0
    while simplex < len(simplices):
        origin = simplices[simplex, 0]
        start = np.searchsorted(owners, origin)
        own = np.searchsorted(owners, origin, side="right") - start  # the simplex's rows follow the others
        offsets, halves = np.empty((own + size, dimension)), np.empty(own + size)
        walls = np.zeros((own // _CHUNK + 1, dimension + 1, _CHUNK))
        nearest = np.full(len(walls), inf)
        for row in range(own):
            chunk, lane = divmod(row, _CHUNK)
            halves[row] = _place(points, origin, others[start + row], unit, offsets, row)
            walls[chunk, dimension, lane], nearest[chunk] = halves[row], min(nearest[chunk], halves[row])
            for axis in range(dimension):
                walls[chunk, axis, lane] = offsets[row, axis]
        while simplex < len(simplices) and simplices[simplex, 0] == origin:
            for row in range(own, own + size):
                halves[row] = _place(points, origin, simplices[simplex, row - own + 1], unit, offsets, row)
            for axis in range(dimension):
                z[axis] = 0
            count, square, row = 0, 0.0, -1
            for step in range(_MOST_STEPS):
                if row < 0:
                    row = (
                        own + step
                        if step < size
                        else _crossed_wall(walls, nearest, z, square, excess, allowed)
                    )
                    for member in range(own, own + size if row < 0 else own):
                        if not abs(_excess(offsets, halves, member, z)) <= allowed:
                            row = member
                    if row < 0:
                        upper[simplex] = unit * _upper_bound(offsets, own, own + size, z)
                        break
                    active[count], weights[count] = row, 0
                gap = _excess(offsets, halves, row, z)
                if weights[count] == 0 and abs(gap) <= allowed:
                    row = -1
                    continue
                # Move z straight to the new wall, along the active ones, unless one of them lets go first.
                height = _orthogonalise(offsets, row, basis, triangle, count)
                length, leaving = gap * triangle[count, count], -1
                for a in range(count - 1, -1, -1):
                    rates[a] = triangle[count, a]
                    for b in range(a + 1, count):
                        rates[a] -= rates[b] * triangle[b, a]
                    if active[a] < own and weights[a] + length * rates[a] > 0:
                        length, leaving = -weights[a] / rates[a], a
                weights[count] -= length
                for a in range(count):
                    weights[a] += length * rates[a]
                square = 0.0
                for axis in range(dimension):
                    z[axis] -= length * basis[count, axis]
                    square += z[axis] ** 2
                if not square <= FARTHEST**2 or (leaving < 0 and (height <= _FLAT or count + 1 == room)):
                    count += 1
                    break
                if leaving < 0:
                    count, row = count + 1, -1
                else:
                    count -= 1
                    for a in range(leaving, count + 1):
                        active[a], weights[a] = active[a + 1], weights[a + 1]
                    for a in range(leaving, count):
                        _orthogonalise(offsets, active[a], basis, triangle, a)
            lower[simplex] = unit * _lower_bound(offsets, halves, active, weights, count, own, slack)
            simplex += 1
    return lower, upper
