"""GUDHI's Delaunay–Čech complex, and a forecast of its cost, which is the same at any radius."""

from dataclasses import dataclass
from functools import partial
from math import frexp, inf

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.engines.trees import TREE_BYTES, tree_diagrams
from tda_embed.runtime import libraries
from tda_embed.runtime.budget import Budget

# By dimension, for each of 1,000 random points: the seconds, the simplices and the edges.
_PER_POINT = {
    2: (5e-6, 6, 3),
    3: (2.8e-5, 30, 8),
    4: (3.2e-4, 180, 18),
    5: (3e-3, 1200, 40),
    6: (2.5e-2, 9000, 80),
}
_GROWTH = 0.25  # the power of the number of points by which those seconds rise
_FEWEST_POINTS, _POINTS_PROBED = 20, 250
_SECONDS_WORTH_A_PROBE = 0.04


@dataclass(frozen=True, eq=False)
class DelaunayCech:
    points: Floats
    seconds: float
    simplices: float

    @classmethod
    def of(cls, points: Floats, enclosing_radius: float, budget: Budget) -> "DelaunayCech | None":
        """None where it is of no use, or would not fit."""
        size, dimension = points.shape
        if dimension not in _PER_POINT or size < _FEWEST_POINTS or enclosing_radius == 0:
            return None
        each, simplices, edges = _PER_POINT[dimension]
        seconds, excess = each * size * (size / 1000) ** _GROWTH, 1.0
        if dimension > 2 and seconds > _SECONDS_WORTH_A_PROBE:
            some = points[np.random.default_rng(0).permutation(size)[:_POINTS_PROBED]]
            found = AlphaFiltration(some, 10 * enclosing_radius, 1, budget).estimated_sizes[1] / (
                len(some) * edges
            )
            if found > 2:  # as on a twisted curve, where the edges grow with the square of the points
                excess = found * size / len(some)
        if TREE_BYTES * size * simplices * excess > budget.limit:
            return None
        return cls(points, seconds * excess, size * simplices * excess)

    def diagrams(self, max_radius: float, max_dimension: int, field: int, budget: Budget) -> list[Floats]:
        call, sizes = partial(self._run, max_radius, max_dimension, field), [len(self.points), self.simplices]
        long = self.seconds > libraries.LONG_SECONDS
        return libraries.run("GUDHI", call, sizes, budget, TREE_BYTES * self.simplices, long)

    def _run(self, max_radius: float, max_dimension: int, field: int) -> list[Floats]:
        """It loses digits far from the origin, and squares radii. So the points are moved and scaled."""
        from gudhi import DelaunayCechComplex

        moved = self.points - self.points[0]
        unit = 2.0 ** frexp(np.abs(moved).max())[1]
        last = min(max_radius / unit, 1e100) * (1 + 1e-12)
        tree = DelaunayCechComplex(points=moved / unit).create_simplex_tree(last**2)
        tree.prune_above_dimension(max_dimension)
        diagrams = [unit * np.sqrt(bars) for bars in tree_diagrams(tree, max_dimension, field)]
        return [np.where(bars < inf, np.minimum(bars, max_radius), inf) for bars in diagrams]
