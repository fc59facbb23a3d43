"""The augmented Lagrangian of (5.3) in the coordinates, and its minimisation by preconditioned L-BFGS.

Each constraint has a multiplier w, a penalty σ and a shifted strain z = q − 1 + w/σ. The function is

    min over t ≥ 0 of   t + ½·Σ_near σ·max(|z| − t, 0)² + ½·Σ_floors σ·min(z, 0)²,

and the minimising t is called the level. Along a line each z is a quadratic in the step, so the line
search never goes back to the coordinates.
"""

from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.elimination import Factor
from tda_embed.embedding.lanes import LANES, load, spread, store, total
from tda_embed.runtime.compiled import kernel

MEMORY = 6
_UNBOUNDED = 1e300  # fastmath assumes that nothing is infinite
_helper = kernel(fastmath=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Constraints(NamedTuple):
    """Pairs with q = stiffness·|x_i − x_j|². The first `nears` have |q − 1| ≤ t, and the rest q ≥ 1."""

    first: Integers
    second: Integers
    stiffness: Floats
    penalties: Floats
    nears: int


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
    return strain - min(max(strain, -level if near else 0.0), level if near else _UNBOUNDED)


@_helper
def _expand(pairs: Constraints, points: Floats, direction: Floats, linear: Floats, quadratic: Floats) -> None:
    """The coefficients of q(points + s·direction) in s."""
    first, second, stiffness, _, _ = pairs
    for pair in range(len(first)):
        i, j, cross, square = first[pair], second[pair], spread(0.0), spread(0.0)
        for block in range(points.shape[1] // LANES):
            k = block * LANES
            move = load(direction, i, k) - load(direction, j, k)
            cross = cross + move * (load(points, i, k) - load(points, j, k))
            square = square + move * move
        linear[pair], quadratic[pair] = 2 * total(cross) * stiffness[pair], total(square) * stiffness[pair]


@_helper
def _level(pairs: Constraints, strains: Floats, level: float) -> float:
    """Solve Σ σ·max(|z| − t, 0) = 1 for t ≥ 0, by Newton's method from `level`."""
    penalties = pairs.penalties
    for _ in range(50):
        mass, slope = 0.0, 0.0
        for pair in range(pairs.nears):
            excess, penalty = abs(strains[pair]) - level, penalties[pair]
            penalty = penalty if excess > 0 else 0.0
            mass += penalty * excess
            slope += penalty
        if abs(mass - 1) < 1e-8 or (level == 0 and mass < 1):
            break
        level = max(0.0, level + (mass - 1) / slope) if slope else 0.0
    return level


@_helper
def _line_search(pairs: Constraints, line: Floats, level: float, descent: float) -> tuple[float, float]:
    """A step where the slope is under a tenth of `descent`, and its level.

    The rows of `line` are z, its two coefficients, and room for z at that step.
    """
    strains, linear, quadratic, trial, penalties = line[0], line[1], line[2], line[3], pairs.penalties
    # Where one constraint rules, the function is nearly flat and L-BFGS proposes an absurd step.
    motion = 1e-300
    for pair in range(len(strains)):
        motion += quadratic[pair]
    step, below, above = min(1.0, (len(strains) / motion) ** 0.5), 0.0, _UNBOUNDED
    for attempt in range(30):
        for pair in range(len(strains)):
            trial[pair] = strains[pair] + step * (linear[pair] + step * quadratic[pair])
        level = _level(pairs, trial, level)
        slope, curvature = 0.0, 0.0
        for pair in range(len(strains)):
            excess = _excess(trial[pair], level, pair < pairs.nears)
            rate = linear[pair] + 2 * step * quadratic[pair]
            slope += penalties[pair] * excess * rate
            curvature += penalties[pair] * ((rate * rate if excess else 0.0) + 2 * excess * quadratic[pair])
        if abs(slope) <= 0.1 * descent or attempt == 29:
            break
        below, above = (step, above) if slope < 0 else (below, step)
        newton = step - slope / curvature if curvature > 0 else -1.0
        step = newton if below < newton < min(above, 4 * step) else min(4 * step, (below + above) / 2)
    return step, level


@_helper
def _add_forces(
    pairs: Constraints, points: Floats, weights: Floats, active: Integers, gradient: Floats
) -> None:
    """Add the gradient of Σ w·q. Listing the non-zero w first spares a branch that cannot be predicted."""
    first, second, stiffness, _, _ = pairs
    count = np.uint64(0)
    for pair in range(len(first)):
        active[count] = pair
        count += np.uint64(weights[pair] != 0)
    for entry in range(count):
        chosen = active[entry]
        i, j, tension = first[chosen], second[chosen], spread(2 * weights[chosen] * stiffness[chosen])
        for block in range(points.shape[1] // LANES):
            k = block * LANES
            force = tension * (load(points, i, k) - load(points, j, k))
            store(gradient, i, k, load(gradient, i, k) + force)
            store(gradient, j, k, load(gradient, j, k) - force)


@_helper
def _precondition(factor: Factor, gains: Floats, scale: float, field: Floats) -> None:
    """Solve with the factored Laplacian, and weigh each column by its gain."""
    order, starts, neighbours, shares, pivots = factor
    for step in range(len(order)):
        for block in range(field.shape[1] // LANES):
            k = block * LANES
            here = load(field, order[step], k)
            for entry in range(starts[step], starts[step + 1]):
                j = neighbours[entry]
                store(field, j, k, load(field, j, k) + spread(shares[entry]) * here)
    for step in range(len(order) - 1, -1, -1):
        for block in range(field.shape[1] // LANES):
            k = block * LANES
            here = load(field, order[step], k) * load(gains, 0, k) * spread(scale / pivots[step])
            for entry in range(starts[step], starts[step + 1]):
                here = here + spread(shares[entry]) * load(field, neighbours[entry], k)
            store(field, order[step], k, here)


@kernel(fastmath=True)
def descend(
    pairs: Constraints,
    factor: Factor,
    gains: Floats,
    points: Floats,
    multipliers: Floats,
    mean: Floats,
    rounds: int,
    steps: int,
) -> tuple[float, float]:
    """Alternate `steps` steps on the points with an update of the multipliers.

    Returns the last level, and the shortfall: what the steps left undone, over what the updates gained.

    `mean` gains the average multipliers. An update barely changes the Hessian, so the L-BFGS pairs are
    kept from one round to the next.
    """
    count, shape, flat = len(multipliers), points.shape, points.reshape(points.size)
    line, active = np.empty((4, count)), np.empty(count, np.uint32)
    vectors, numbers = np.empty((2 * MEMORY + 3, len(flat))), np.empty((2, MEMORY))
    moves, changes, curvatures, shares = vectors[:MEMORY], vectors[MEMORY:], numbers[0], numbers[1]
    gradient, previous, direction = vectors[-1], vectors[-2], vectors[-3]
    strains, weights, penalties = line[0], line[3], pairs.penalties
    stored, scale, level, descent, undone, gained = 0, 0.25, 0.0, 0.0, 0.0, 1e-300
    for turn in range(rounds):
        _expand(pairs, points, points, line[1], strains)
        for pair in range(count):
            strains[pair] += multipliers[pair] / penalties[pair] - 1
        level = _level(pairs, strains, level)
        for iteration in range(steps + 1):
            for pair in range(count):
                weights[pair] = penalties[pair] * _excess(strains[pair], level, pair < pairs.nears)
            gradient, previous = previous, gradient
            _assign(gradient, 0.0, flat)
            _add_forces(pairs, points, weights, active, gradient.reshape(shape))
            if iteration:
                slot = stored % MEMORY
                _assign(changes[slot], 1.0, gradient)
                _add(changes[slot], -1.0, previous)
                curvatures[slot] = _dot(moves[slot], changes[slot])
                stored = stored + 1 if curvatures[slot] > 1e-30 else 0
            if iteration == steps:
                break
            _assign(direction, -1.0, gradient)
            for age in range(min(stored, MEMORY)):
                slot = (stored - 1 - age) % MEMORY
                shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
                _add(direction, -shares[slot], changes[slot])
            _precondition(factor, gains, scale, direction.reshape(shape))
            for age in range(min(stored, MEMORY) - 1, -1, -1):
                slot = (stored - 1 - age) % MEMORY
                _add(direction, shares[slot] - _dot(changes[slot], direction) / curvatures[slot], moves[slot])
            descent = -_dot(direction, gradient)
            if descent <= 1e-26:
                break
            _expand(pairs, points, direction.reshape(shape), line[1], line[2])
            step, level = _line_search(pairs, line, level, descent)
            _assign(strains, 1.0, line[3])
            _assign(moves[stored % MEMORY], step, direction)
            _add(flat, step, direction)
            scale = min(max(scale * (step**0.5 if turn or iteration else step), 1e-4), 1e4)
        undone += descent
        for pair in range(count):
            gained += (weights[pair] - multipliers[pair]) ** 2 / penalties[pair]
            multipliers[pair] = weights[pair]
        _add(mean, 1 / rounds, weights)
    return level, undone / gained
