"""Samples whose rows follow a path, as in a time series. The null assumes independent points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tda_embed.estimation.reading import Reading
from tda_embed.estimation.views.subsample import Subsample
from tda_embed.estimation.views.walk import FEWEST_POINTS, NEIGHBOURS

# Shares of the points that have the next row among their neighbours, beyond what chance gives.
_DEPENDENT, _ON_A_PATH = 0.25, 0.9
_NEIGHBOURS_OF_AN_END = 10


@dataclass(frozen=True)
class Series:
    """What the order of the rows shows.

    Attributes:
        is_dependent: Rows lie near the next row far more often than by chance.
        is_open_path: Most places are visited once, and the path does not end where it has been.
    """

    is_dependent: bool
    is_open_path: bool

    @classmethod
    def of(cls, points: Subsample) -> "Series":
        size = len(points)
        if size < FEWEST_POINTS:
            return cls(False, False)
        lags = points.nearest[:, 1 : NEIGHBOURS + 1] - np.arange(size)[:, None]
        followed, same_visit = (lags == 1).any(axis=1).mean(), np.abs(lags) <= NEIGHBOURS
        loose_end = same_visit[[0, -1], :_NEIGHBOURS_OF_AN_END].all(axis=1).any()
        is_open_path = followed > _ON_A_PATH and same_visit.mean() > 0.5 and loose_end
        return cls(bool(followed > _DEPENDENT + NEIGHBOURS / size), bool(is_open_path))

    def doubt(self, best: Reading, readings: Sequence[Reading]) -> str | None:
        """A random path leaves holes of all sizes. A shape's holes stand apart from the rest."""
        if not self.is_dependent or not any(best.betti[1:]) or best.view.name == "chain":
            return None
        if self.is_open_path:
            return "The rows follow a path that passes most places once, so a loop may be a chance crossing"
        for reading in readings:
            if reading.view.name == "walk" and _has_stray_holes(reading, best):
                return (
                    "Rows lie near the next row, as in a time series, and the holes may be those of its path"
                )
        return None


def _has_stray_holes(walk: Reading, best: Reading) -> bool:
    """Whether more holes are among the top tenth of the null than the answer has."""
    notable = walk.counts((walk.p_values < 1) & (walk.bars.degrees > 0))
    return bool(np.greater(notable, best.betti).any())
