"""The line over a set of points that is lowest at a given place."""

from tda_embed.arrays import Floats

_MOST_EXCHANGES = 50


def majorant_slope(x: Floats, y: Floats, at: float) -> float:
    """The slope at `at` of the points' least rising concave majorant, by trading the ends of a chord.

    The last point is the origin, and no coordinate is negative.
    """
    top = int(y.argmax())
    if x[top] <= at:
        return 0.0
    left, right = len(x) - 1, top
    for _ in range(_MOST_EXCHANGES):
        slope = max(float((y[right] - y[left]) / (x[right] - x[left])), 0.0)
        height = y - slope * x
        highest = int(height.argmax())
        if height[highest] <= height[left] + 1e-14 * y[top]:
            break
        left, right = (highest, right) if x[highest] <= at else (left, highest)
    return slope
