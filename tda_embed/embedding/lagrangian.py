"""The augmented Lagrangian of (5.3) in the coordinates, and its minimisation by preconditioned L-BFGS.

With multipliers w, penalty σ and z = q − 1 + w/σ for each constraint, the function is

    min over t ≥ 0 of   t + σ/2·Σ_near max(|z| − t, 0)² + σ/2·Σ_floors min(z, 0)².

Along a line each z is a quadratic in the step, so the line search never goes back to the coordinates.
"""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.runtime.compiled import kernel

MEMORY = 6


@kernel(fastmath=True)
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@kernel(fastmath=True)
def _combine(target: Floats, keep: float, source: Floats, add: float) -> None:
    for k in range(len(target)):
        target[k] = keep * target[k] + add * source[k]


@kernel(fastmath=True)
def _expand(
    points: Floats,
    direction: Floats,
    first: Integers,
    second: Integers,
    stiffness: Floats,
    linear: Floats,
    quadratic: Floats,
) -> None:
    for pair in range(len(first)):
        i, j, cross, square = first[pair], second[pair], 0.0, 0.0
        for k in range(points.shape[1]):
            move = direction[i, k] - direction[j, k]
            cross += move * (points[i, k] - points[j, k])
            square += move * move
        linear[pair], quadratic[pair] = 2 * cross * stiffness[pair], square * stiffness[pair]


@kernel(fastmath=True)
def _level(strains: Floats, nears: int, level: float, penalty: float) -> float:
    for _ in range(50):
        total, count = 0.0, 0.0
        for pair in range(nears):
            excess = abs(strains[pair]) - level
            total += max(excess, 0.0)
            count += 1.0 if excess > 0 else 0.0
        updated = max(0.0, level + (total - 1 / penalty) / count) if count else 0.0
        if abs(updated - level) * penalty * max(count, 1.0) < 1e-9:
            break
        level = updated
    return level


@kernel(fastmath=True)
def _line_search(
    strains: Floats,
    linear: Floats,
    quadratic: Floats,
    trial: Floats,
    nears: int,
    level: float,
    penalty: float,
    descent: float,
) -> tuple[float, float]:
    step, below, above = 1.0, 0.0, 1e300
    for attempt in range(40):
        for pair in range(len(strains)):
            trial[pair] = strains[pair] + step * (linear[pair] + step * quadratic[pair])
        level = _level(trial, nears, level, penalty)
        slope, curvature = 0.0, 0.0
        for pair in range(len(strains)):
            strain = trial[pair]
            excess = strain - min(max(strain, -level), level) if pair < nears else min(strain, 0.0)
            rate = linear[pair] + 2 * step * quadratic[pair]
            slope += excess * rate
            curvature += (rate * rate if excess != 0 else 0.0) + 2 * excess * quadratic[pair]
        if abs(slope) <= 0.1 * descent or attempt == 39:
            break
        below, above = (step, above) if slope < 0 else (below, step)
        newton = step - slope / curvature if curvature > 0 else -1.0
        step = newton if below < newton < min(above, 4 * step) else min(4 * step, (below + above) / 2)
    return step, level


@kernel(fastmath=True)
def _gradient(
    points: Floats,
    first: Integers,
    second: Integers,
    stiffness: Floats,
    strains: Floats,
    nears: int,
    level: float,
    excesses: Floats,
    gradient: Floats,
) -> None:
    for pair in range(len(first)):
        strain = strains[pair]
        excess = strain - min(max(strain, -level), level) if pair < nears else min(strain, 0.0)
        excesses[pair] = excess
        if excess != 0:
            i, j, tension = first[pair], second[pair], 2 * excess * stiffness[pair]
            for k in range(points.shape[1]):
                force = tension * (points[i, k] - points[j, k])
                gradient[i, k] += force
                gradient[j, k] -= force


@kernel(fastmath=True)
def _precondition(
    field: Floats, order: Integers, starts: Integers, neighbours: Integers, shares: Floats, pivots: Floats
) -> None:
    for step in range(len(order)):
        i = order[step]
        for entry in range(starts[step], starts[step + 1]):
            for k in range(field.shape[1]):
                field[neighbours[entry], k] += shares[entry] * field[i, k]
    for step in range(len(order) - 1, -1, -1):
        i = order[step]
        for k in range(field.shape[1]):
            field[i, k] /= pivots[step]
        for entry in range(starts[step], starts[step + 1]):
            for k in range(field.shape[1]):
                field[i, k] += shares[entry] * field[neighbours[entry], k]


@kernel(fastmath=True)
def descend(
    points: Floats,
    first: Integers,
    second: Integers,
    stiffness: Floats,
    multipliers: Floats,
    nears: int,
    penalty: float,
    steps: int,
    factor: tuple[Integers, Integers, Integers, Floats, Floats],
) -> tuple[float, float]:
    """Take some steps, then update the multipliers. Returns t and the last squared gradient norm."""
    count, shape, flat = len(first), points.shape, points.reshape(-1)
    strains, linear, quadratic, trial = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    gradient, previous, direction = np.zeros(len(flat)), np.zeros(len(flat)), np.zeros(len(flat))
    moves, changes = np.zeros((MEMORY, len(flat))), np.zeros((MEMORY, len(flat)))
    curvatures, shares = np.empty(MEMORY), np.empty(MEMORY)
    _expand(points, points, first, second, stiffness, linear, strains)
    for pair in range(count):
        strains[pair] += multipliers[pair] / penalty - 1
    level, stored, scale, descent = _level(strains, nears, 0.0, penalty), 0, 0.25, 0.0
    for iteration in range(steps + 1):
        gradient, previous = previous, gradient
        gradient[:] = 0.0
        _gradient(points, first, second, stiffness, strains, nears, level, trial, gradient.reshape(shape))
        if iteration == steps:
            break
        if iteration:
            slot = stored % MEMORY
            _combine(changes[slot], 0.0, gradient, 1.0)
            _combine(changes[slot], 1.0, previous, -1.0)
            curvatures[slot] = _dot(moves[slot], changes[slot])
            stored = stored + 1 if curvatures[slot] > 0 else 0
        _combine(direction, 0.0, gradient, -1.0)
        for age in range(min(stored, MEMORY)):
            slot = (stored - 1 - age) % MEMORY
            shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
            _combine(direction, 1.0, changes[slot], -shares[slot])
        _precondition(direction.reshape(shape), *factor)
        _combine(direction, scale, gradient, 0.0)
        for age in range(min(stored, MEMORY) - 1, -1, -1):
            slot = (stored - 1 - age) % MEMORY
            _combine(
                direction, 1.0, moves[slot], shares[slot] - _dot(changes[slot], direction) / curvatures[slot]
            )
        descent = -_dot(direction, gradient)
        if descent <= 1e-28:
            break
        _expand(points, direction.reshape(shape), first, second, stiffness, linear, quadratic)
        step, level = _line_search(strains, linear, quadratic, trial, nears, level, penalty, descent)
        strains, trial = trial, strains
        _combine(moves[stored % MEMORY], 0.0, direction, step)
        _combine(flat, 1.0, direction, step)
        if not iteration:
            scale *= step
    _combine(multipliers, 0.0, trial, penalty)
    return level, descent
