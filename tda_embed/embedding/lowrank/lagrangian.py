"""The augmented Lagrangian of (5.3) in the coordinates, and its minimisation by preconditioned L-BFGS.

Each constraint has a multiplier w, a penalty σ and a shifted strain z = q − 1 + w/σ. The function is

    min over t ≥ 0 of   t + ½·Σ_near σ·max(|z| − t, 0)² + ½·Σ_floors σ·min(z, 0)²,

and the minimising t is called the level. Along a line each z is a quadratic in the step, so the line
search never goes back to the coordinates. scipy's L-BFGS takes neither a preconditioner nor a line search.
"""

from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.lowrank.preconditioner import ApproximateCholesky
from tda_embed.embedding.lowrank.simd import LANES, broadcast, load, store, sum_lanes
from tda_embed.runtime.compiled import kernel

# L-BFGS.
MEMORY = 6  # pairs of vectors: more give better directions, and each costs four passes for every step
LEAST_CURVATURE = 1e-30  # a pair with less would break the update, so the memory is cleared
LEAST_DESCENT = 1e-26  # a direction that promises less is lost in rounding
# The preconditioner's scale follows the accepted steps, so that a step of 1 is usually right.
FIRST_SCALE = 0.25  # only a guess, which the first step corrects
LEAST_SCALE, GREATEST_SCALE = 1e-4, 1e4  # so that a few freak steps cannot ruin it

# The line search.
WOLFE_CURVATURE = 0.1  # the share of the slope that may remain: strict, as a trial costs less than a step
MOST_TRIALS = 30  # in case rounding keeps the slope from falling so far
MOST_EXTRAPOLATION = 4  # the function is quartic along the line, so a Newton step is good only nearby

# Newton's method for the level. The equation is piecewise linear, so the limit only guards against cycling.
LEVEL_STEPS = 50
LEVEL_TOLERANCE = 1e-8  # on the multipliers' sum, which is 1

HUGE, TINY = 1e300, 1e-300  # in place of ∞ and of a zero divisor: fastmath assumes that nothing is infinite

_helper = kernel(fastmath=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Constraints(NamedTuple):
    """Pairs with q = inverse_squares·|x_i − x_j|².

    The first `near_count` have |q − 1| ≤ t, and the rest q ≥ 1.
    """

    first: Integers
    second: Integers
    inverse_squares: Floats
    penalties: Floats
    near_count: int


@_helper
def _dot(left: Floats, right: Floats) -> float:
    result = 0.0
    for k in range(len(left)):
        result += left[k] * right[k]
    return result


@_helper
def _add(target: Floats, factor: float, source: Floats) -> None:
    for k in range(len(target)):
        target[k] += factor * source[k]


@_helper
def _assign(target: Floats, factor: float, source: Floats) -> None:
    for k in range(len(target)):
        target[k] = factor * source[k]


@_helper
def _excess(strain: float, level: float, near: bool) -> float:
    """How far z lies outside [−t, t] for a near pair, or below 0 for a floor."""
    return strain - min(max(strain, -level if near else 0.0), level if near else HUGE)


@_helper
def _expand(pairs: Constraints, points: Floats, direction: Floats, linear: Floats, quadratic: Floats) -> None:
    """The coefficients of q(points + s·direction) in s."""
    first, second, inverse_squares, _, _ = pairs
    for pair in range(len(first)):
        i, j, cross, square = first[pair], second[pair], broadcast(0.0), broadcast(0.0)
        for block in range(points.shape[1] // LANES):
            k = block * LANES
            move = load(direction, i, k) - load(direction, j, k)
            cross = cross + move * (load(points, i, k) - load(points, j, k))
            square = square + move * move
        linear[pair] = 2 * sum_lanes(cross) * inverse_squares[pair]
        quadratic[pair] = sum_lanes(square) * inverse_squares[pair]


@_helper
def _level(pairs: Constraints, strains: Floats, level: float) -> float:
    """Solve Σ σ·max(|z| − t, 0) = 1 for t ≥ 0, by Newton's method from `level`."""
    penalties = pairs.penalties
    for _ in range(LEVEL_STEPS):
        total, slope = 0.0, 0.0
        for pair in range(pairs.near_count):
            excess, penalty = abs(strains[pair]) - level, penalties[pair]
            penalty = penalty if excess > 0 else 0.0
            total += penalty * excess
            slope += penalty
        if abs(total - 1) < LEVEL_TOLERANCE or (level == 0 and total < 1):
            break
        level = max(0.0, level + (total - 1) / slope) if slope else 0.0
    return level


@_helper
def _line_search(
    pairs: Constraints,
    strains: Floats,
    linear: Floats,
    quadratic: Floats,
    trial: Floats,
    level: float,
    descent: float,
) -> tuple[float, float]:
    """A step that meets the strong Wolfe condition on the slope, and its level. `trial` gets z there."""
    penalties = pairs.penalties
    # Where one constraint dominates, the function is nearly flat and L-BFGS proposes an absurd step.
    motion = TINY
    for pair in range(len(strains)):
        motion += quadratic[pair]
    step, below, above = min(1.0, (len(strains) / motion) ** 0.5), 0.0, HUGE
    for attempt in range(MOST_TRIALS):
        for pair in range(len(strains)):
            trial[pair] = strains[pair] + step * (linear[pair] + step * quadratic[pair])
        level = _level(pairs, trial, level)
        slope, curvature = 0.0, 0.0
        for pair in range(len(strains)):
            excess = _excess(trial[pair], level, pair < pairs.near_count)
            rate = linear[pair] + 2 * step * quadratic[pair]
            slope += penalties[pair] * excess * rate
            curvature += penalties[pair] * ((rate * rate if excess else 0.0) + 2 * excess * quadratic[pair])
        if abs(slope) <= WOLFE_CURVATURE * descent or attempt == MOST_TRIALS - 1:
            break
        if slope < 0:
            below = step
        else:
            above = step
        longest = MOST_EXTRAPOLATION * step
        if curvature > 0 and below < step - slope / curvature < min(above, longest):
            step -= slope / curvature
        else:
            step = min(longest, (below + above) / 2)
    return step, level


@_helper
def _add_gradient(
    pairs: Constraints, points: Floats, weights: Floats, active: Integers, gradient: Floats
) -> None:
    """Add the gradient of Σ w·q. Listing the non-zero w first spares a branch that cannot be predicted."""
    first, second, inverse_squares, _, _ = pairs
    count = np.uint64(0)
    for pair in range(len(first)):
        active[count] = pair
        count += np.uint64(weights[pair] != 0)
    for entry in range(count):
        chosen = active[entry]
        i, j = first[chosen], second[chosen]
        coefficient = broadcast(2 * weights[chosen] * inverse_squares[chosen])
        for block in range(points.shape[1] // LANES):
            k = block * LANES
            term = coefficient * (load(points, i, k) - load(points, j, k))
            store(gradient, i, k, load(gradient, i, k) + term)
            store(gradient, j, k, load(gradient, j, k) - term)


@_helper
def _precondition(factor: ApproximateCholesky, axis_scales: Floats, scale: float, vectors: Floats) -> None:
    """Solve with the factored Laplacian, and scale each axis."""
    order, starts, neighbours, shares, pivots = factor
    for step in range(len(order)):
        for block in range(vectors.shape[1] // LANES):
            k = block * LANES
            here = load(vectors, order[step], k)
            for entry in range(starts[step], starts[step + 1]):
                j = neighbours[entry]
                store(vectors, j, k, load(vectors, j, k) + broadcast(shares[entry]) * here)
    for step in range(len(order) - 1, -1, -1):
        for block in range(vectors.shape[1] // LANES):
            k = block * LANES
            here = load(vectors, order[step], k) * load(axis_scales, 0, k) * broadcast(scale / pivots[step])
            for entry in range(starts[step], starts[step + 1]):
                here = here + broadcast(shares[entry]) * load(vectors, neighbours[entry], k)
            store(vectors, order[step], k, here)


@kernel(fastmath=True)
def descend(
    pairs: Constraints,
    factor: ApproximateCholesky,
    axis_scales: Floats,
    points: Floats,
    multipliers: Floats,
    mean: Floats,
    updates: int,
    steps: int,
) -> tuple[float, float]:
    """Alternate `steps` steps on the points with an update of the multipliers, both in place.

    Returns the last level, and the inexactness: what the steps left undone, over what the updates gained.

    `mean` gains the average multipliers. An update barely changes the Hessian, so the L-BFGS pairs are
    kept from one to the next.
    """
    count, shape, flat = len(multipliers), points.shape, points.reshape(points.size)
    strains, linear, quadratic, trial = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    weights, active, penalties = np.empty(count), np.empty(count, np.uint32), pairs.penalties
    gradient, previous, direction = np.empty(len(flat)), np.empty(len(flat)), np.empty(len(flat))
    # The s, y, s·y and α of L-BFGS, in a ring buffer.
    moves, changes = np.empty((MEMORY, len(flat))), np.empty((MEMORY, len(flat)))
    curvatures, alphas = np.empty(MEMORY), np.empty(MEMORY)
    stored, scale, level, descent, undone, gained = 0, FIRST_SCALE, 0.0, 0.0, 0.0, TINY
    for update in range(updates):
        _expand(pairs, points, points, linear, strains)  # along the points themselves, the s² term is q
        for pair in range(count):
            strains[pair] += multipliers[pair] / penalties[pair] - 1
        level = _level(pairs, strains, level)
        for iteration in range(steps + 1):
            for pair in range(count):
                weights[pair] = penalties[pair] * _excess(strains[pair], level, pair < pairs.near_count)
            gradient, previous = previous, gradient
            _assign(gradient, 0.0, flat)
            _add_gradient(pairs, points, weights, active, gradient.reshape(shape))
            if iteration > 0:
                slot = stored % MEMORY
                _assign(changes[slot], 1.0, gradient)
                _add(changes[slot], -1.0, previous)
                curvatures[slot] = _dot(moves[slot], changes[slot])
                stored = stored + 1 if curvatures[slot] > LEAST_CURVATURE else 0
            if iteration == steps:
                break

            # The two-loop recursion, with the preconditioner as the first inverse Hessian.
            _assign(direction, -1.0, gradient)
            for age in range(min(stored, MEMORY)):
                slot = (stored - 1 - age) % MEMORY
                alphas[slot] = _dot(moves[slot], direction) / curvatures[slot]
                _add(direction, -alphas[slot], changes[slot])
            _precondition(factor, axis_scales, scale, direction.reshape(shape))
            for age in range(min(stored, MEMORY) - 1, -1, -1):
                slot = (stored - 1 - age) % MEMORY
                _add(direction, alphas[slot] - _dot(changes[slot], direction) / curvatures[slot], moves[slot])
            descent = -_dot(direction, gradient)
            if descent <= LEAST_DESCENT:
                break

            _expand(pairs, points, direction.reshape(shape), linear, quadratic)
            step, level = _line_search(pairs, strains, linear, quadratic, trial, level, descent)
            _assign(strains, 1.0, trial)
            _assign(moves[stored % MEMORY], step, direction)
            _add(flat, step, direction)
            # The first step measures the scale alone. Later ones depend on the memory too, and count half.
            correction = step if update == 0 and iteration == 0 else step**0.5
            scale = min(max(scale * correction, LEAST_SCALE), GREATEST_SCALE)
        undone += descent
        for pair in range(count):
            gained += (weights[pair] - multipliers[pair]) ** 2 / penalties[pair]
            multipliers[pair] = weights[pair]
        _add(mean, 1 / updates, weights)
    return level, undone / gained
