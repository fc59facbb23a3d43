"""How far a simplex's smallest ball can grow when its edges change length from u to v.

If v² ≤ A·u² + B on every pair, with A, B ≥ 0, then r_v² ≤ A·r_u² + B·ϑ².
A certificate's truth depends on `envelope`, but not on `_best_slope`: any slope gives a true bound.
"""

from math import inf, sqrt

import numpy as np

from tda_embed.arrays import Floats


def spread(vertices: int) -> float:
    """ϑ: the radius of the regular simplex with unit edges, which no simplex with shorter edges exceeds."""
    return sqrt((vertices - 1) / (2 * vertices))


def envelope(u: Floats, v: Floats, radius: float, theta: float) -> float:
    """env(u → v)(radius): a bound on r_v for every simplex on these pairs with r_u ≤ radius."""
    longest = float(v.max(initial=0))
    if not 0 < longest < inf or radius == inf:
        return theta * longest
    u2, v2 = np.append(u * u, 0), np.append((v / longest) ** 2, 0)
    slope = _best_slope(u2, v2, radius * radius / theta**2)
    return longest * sqrt(slope * radius * radius + float((v2 - slope * u2).max()) * theta**2)


def _best_slope(u2: Floats, v2: Floats, at: float) -> float:
    """The slope at `at` of the points' least rising concave majorant, by trading the ends of a chord."""
    top = int(v2.argmax())
    if u2[top] <= at:
        return 0.0
    left, right = len(u2) - 1, top
    for _ in range(50):
        slope = max(float((v2[right] - v2[left]) / (u2[right] - u2[left])), 0.0)
        height = v2 - slope * u2
        highest = int(height.argmax())
        if height[highest] <= height[left] + 1e-14 * v2[top]:
            break
        left, right = (highest, right) if u2[highest] <= at else (left, highest)
    return slope
