"""Points in small boxes, so that a new landmark visits only those that it could be nearest to."""

from math import inf, sqrt

import numpy as np
from scipy.spatial import KDTree

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.runtime.compiled import kernel

_BUCKET = 96


class Buckets:
    """Keeps `gaps`, each point's distance to the landmarks, up to date. They may only be lowered."""

    def __init__(self, points: Floats, gaps: Floats, boxed: bool) -> None:
        """Unless `boxed`, all points are one bucket, which costs nothing to set up."""
        self.points, self.gaps, self.boxes = read_only(points), gaps, None
        if boxed:
            starts = np.array([0, len(points)])
            while starts[1] > _BUCKET:  # the tree splits at medians
                starts = np.union1d(starts, (starts[:-1] + starts[1:]) // 2)
            members = KDTree(points, _BUCKET, compact_nodes=False).indices
            lows, highs = (
                np.array([extreme.reduceat(axis[members], starts[:-1]) for axis in points.T])
                for extreme in (np.minimum, np.maximum)
            )
            self.boxes = (members, starts, lows, highs, np.full(len(starts) - 1, inf), members[starts[:-1]])

    def absorb(self, landmark: int) -> int:
        """Returns the point that is then farthest."""
        if self.boxes is None:
            return _absorb_everywhere(self.points, landmark, self.gaps)
        return _absorb_nearby(self.points, landmark, self.gaps, self.boxes)


@kernel(inline="always")
def _lowered(points: Floats, landmark: int, gaps: Floats, index: int) -> float:
    square = 0.0
    for axis in range(points.shape[1]):
        square += (points[index, axis] - points[landmark, axis]) ** 2
    gap = gaps[index]
    if square < 1.01 * gap * gap:  # few points get nearer, so most need no root
        gaps[index] = min(gap, sqrt(square))
    return float(gaps[index])


@kernel()
def _absorb_everywhere(points: Floats, landmark: int, gaps: Floats) -> int:
    farthest, widest = 0, -inf
    for index in range(len(points)):
        gap = _lowered(points, landmark, gaps, index)
        if gap > widest:
            farthest, widest = index, gap
    return farthest


@kernel()
def _absorb_nearby(
    points: Floats,
    landmark: int,
    gaps: Floats,
    boxes: tuple[Integers, Integers, Floats, Floats, Floats, Integers],
) -> int:
    """Each box notes its widest gap, and the point that has it."""
    members, starts, lows, highs, widest, farthest = boxes
    squares = np.zeros(len(widest))
    for axis in range(points.shape[1]):
        at = points[landmark, axis]
        for box in range(len(squares)):
            squares[box] += max(lows[axis, box] - at, at - highs[axis, box], 0.0) ** 2
    best = 0
    for box in range(len(squares)):
        if squares[box] <= widest[box] ** 2:
            widest[box] = -inf
            for index in members[starts[box] : starts[box + 1]]:
                gap = _lowered(points, landmark, gaps, index)
                if gap > widest[box]:
                    farthest[box], widest[box] = index, gap
        if widest[box] > widest[best]:
            best = box
    return int(farthest[best])
