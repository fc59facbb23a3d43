"""Samples whose rows follow a path, as in a time series. The null assumes independent points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tda_embed.estimation.reading import Reading
from tda_embed.estimation.views.subsample import Subsample
from tda_embed.estimation.views.walk import NEIGHBOURS

# Shares of the points that have the next row among their neighbours. The first is beyond what chance gives.
_DEPENDENT, _ON_A_PATH = 0.25, 0.9
_POINTS_PER_NEIGHBOUR = 6  # at least, or most rows would be neighbours by chance
_FEWEST_POINTS, _SHORT = 20, 300


@dataclass(frozen=True)
class Series:
    """What the order of the rows shows.

    Attributes:
        is_dependent: Rows lie near the next row far more often than by chance.
        is_one_pass: They form a path that visits most places once.
        has_loose_end: The first or the last row is near no distant row.
        ends_at_its_start: The last row is near the first.
        is_short: There are too few rows to tell the holes of a path by their number.
    """

    is_dependent: bool = False
    is_one_pass: bool = False
    has_loose_end: bool = False
    ends_at_its_start: bool = False
    is_short: bool = False

    @classmethod
    def of(cls, points: Subsample) -> "Series":
        if (size := len(points)) < _FEWEST_POINTS:
            return cls()
        count = min(NEIGHBOURS, size // _POINTS_PER_NEIGHBOUR)
        lags = points.nearest[:, 1 : count + 1] - np.arange(size)[:, None]
        followed, same_visit = (lags == 1).any(axis=1).mean(), np.abs(lags) <= count
        return cls(
            is_dependent=bool(followed > _DEPENDENT + count / size),
            is_one_pass=bool(followed > _ON_A_PATH and same_visit.mean() > 0.5),
            has_loose_end=bool(same_visit[[0, -1], : 2 * count // 3].all(axis=1).any()),
            ends_at_its_start=size - 1 in lags[0],
            is_short=size < _SHORT,
        )

    def doubt(self, best: Reading, readings: Sequence[Reading]) -> str | None:
        """A random path leaves loops of all sizes. A shape's holes stand apart from the rest."""
        if not self.is_dependent or not any(best.betti[1:]):
            return None
        if self.is_one_pass and self.has_loose_end:
            return "The rows follow a path that passes most places once, so a loop may be a chance crossing"
        if best.view.name == "chain":
            return (
                None if self.ends_at_its_start else "The rows follow a path, which may cross itself by chance"
            )
        if any(best.betti[2:]):  # a path encloses no void by chance
            return None
        walks = [reading for reading in readings if reading.view.name == "walk"]
        if (self.is_short and not self.is_one_pass) or any(_has_stray_holes(walk, best) for walk in walks):
            return "Rows lie near the next row, as in a time series, and the holes may be those of its path"
        return None


def _has_stray_holes(walk: Reading, best: Reading) -> bool:
    """Whether more holes are among the top tenth of the null than the answer has."""
    notable = walk.counts((walk.p_values < 1) & (walk.bars.degrees > 0))
    return bool(np.greater(notable, best.betti).any())
