"""The persistence of growing balls around points, from whichever complex is quickest: they all have it."""

from dataclasses import dataclass
from functools import cached_property, partial
from math import frexp, inf, sqrt

import numpy as np
import scipy

from tda_embed.arrays import Floats
from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.diagrams import Diagrams, by_reduction
from tda_embed.core.ranks.filtration import SimplicialFiltration, UndecidedError
from tda_embed.engines.forecasts import require_room
from tda_embed.engines.trees import TREE_BYTES, gudhi_obstacle, tree_diagrams
from tda_embed.errors import BudgetError
from tda_embed.runtime import libraries
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.stars import is_tiny

TOLERANCE = 1e-6  # of the last radius: the proved error of an alpha complex's radii
_JUST_BEFORE = 1 - 1e-7
_MOST_COORDINATES_OF_A_SPHERE = 30
# By dimension, for each of 1,000 random points: GUDHI's seconds, and the simplices of its triangulation.
_DELAUNAY = {2: (5e-6, 6), 3: (2.8e-5, 30), 4: (3.2e-4, 180), 5: (3e-3, 1200), 6: (2.5e-2, 9000)}
_DELAUNAY_GROWTH = 0.25  # the power of the number of points by which those seconds rise
_OWN_SECONDS, _OWN_SECONDS_PER_POINT, _OWN_SECONDS_PER_PAIR = 1.5e-3, 4e-6, 2e-7  # at the least
_FEWEST_FOR_GUDHI = 20
_PROBES = 8


@dataclass(frozen=True, eq=False)
class Balls:
    points: Floats
    max_radius: float
    max_dimension: int
    budget: Budget

    def diagrams(self, field: int, own_only: bool) -> tuple[str, list[Floats]]:
        """The engine's name, and one array per degree."""
        gudhi_seconds = inf if own_only or gudhi_obstacle(field) else self._delaunay_seconds
        if gudhi_seconds == inf:
            return "native", self._closed(list(Diagrams(self._filtration).over(field)))
        if self._is_quicker_than(gudhi_seconds):
            try:
                return "native", self._closed(by_reduction(self._filtration, field))
            except (UndecidedError, BudgetError):  # GUDHI's exact arithmetic settles any degeneracy
                pass
        sizes, call = self._delaunay_sizes, partial(self._by_delaunay, field)
        long = gudhi_seconds > libraries.LONG_SECONDS
        return "gudhi", libraries.run("GUDHI", call, sizes, self.budget, TREE_BYTES * sum(sizes), long)

    def require_memory(self, field: int) -> None:
        """Raise `BudgetError` if `diagrams` is forecast to."""
        if gudhi_obstacle(field) or self._delaunay_seconds == inf:
            require_room(self._filtration, field)

    def alpha_filtration(self) -> SimplicialFiltration:
        """Up to where the union is contractible. It is Čech's if rounding leaves a simplex in doubt."""
        return decided(self._alpha(min(self.max_radius, self._enclosing_radius / _JUST_BEFORE))).filtration

    def _alpha(self, radius: float) -> AlphaFiltration:
        return AlphaFiltration(self.points, radius, self.max_dimension, self.budget, tolerance=TOLERANCE)

    @cached_property
    def _shortened(self) -> AlphaFiltration:
        """Points on a sphere all meet at its centre, in a simplex of any size. So stop just before."""
        return self._alpha(min(self.max_radius, _JUST_BEFORE * self._enclosing_radius))

    @cached_property
    def _filtration(self) -> SimplicialFiltration:
        if is_tiny(len(self.points), self.max_dimension):
            return self._alpha(self.max_radius).as_cech()
        return self._shortened.or_cheaper()

    def _closed(self, diagrams: list[Floats]) -> list[Floats]:
        """Once the balls have a common point, every bar but one has ended."""
        if self._filtration.graph.max_radius == self.max_radius or self.max_radius < self._enclosing_radius:
            return diagrams
        closed = [np.minimum(bars, self._enclosing_radius) for bars in diagrams]
        closed[0][closed[0][:, 1].argmax(), 1] = inf
        return closed

    @cached_property
    def _enclosing_radius(self) -> float:
        """Of a ball around all points, centred on their mean or on the sphere that fits them best."""
        centred = self.points - self.points.mean(axis=0)
        squares = (centred**2).sum(axis=1)
        radius = sqrt(squares.max())
        if centred.shape[1] > _MOST_COORDINATES_OF_A_SPHERE or 2 * self.max_radius < radius:
            return radius
        centre = np.linalg.lstsq(2 * centred, squares - squares.mean(), rcond=1e-9)[0]
        return min(radius, float(np.linalg.norm(centred - centre, axis=1).max()))

    @property
    def _delaunay_sizes(self) -> list[float]:
        size, dimension = self.points.shape
        return [size, size * _DELAUNAY[dimension][1]]

    @property
    def _delaunay_seconds(self) -> float:
        size, dimension = self.points.shape
        if dimension not in _DELAUNAY or size < _FEWEST_FOR_GUDHI:
            return inf
        if TREE_BYTES * sum(self._delaunay_sizes) > self.budget.limit:
            return inf
        return float(_DELAUNAY[dimension][0] * size * (size / 1000) ** _DELAUNAY_GROWTH)

    def _is_quicker_than(self, seconds: float) -> bool:
        """Each forecast is made only if the cheaper one before it leaves the question open."""
        points, least = self.points, _OWN_SECONDS + _OWN_SECONDS_PER_POINT * len(self.points)
        if least > seconds:
            return False
        probes = scipy.spatial.distance.cdist(points[:: 1 + len(points) // _PROBES], points)
        pairs = np.mean(probes <= 2 * self.max_radius) * len(points) ** 2 / 2
        if least + _OWN_SECONDS_PER_PAIR * pairs > seconds:
            return False
        return self._shortened.max_radius == 0 or _OWN_SECONDS + self._shortened.stars.seconds < seconds

    def _by_delaunay(self, field: int) -> list[Floats]:
        """GUDHI's filtration values are squared radii, so the points are scaled to about 1, exactly."""
        from gudhi import DelaunayCechComplex

        unit = 2.0 ** frexp(np.abs(self.points).max())[1]
        last = min(self.max_radius / unit, 1e100) * (1 + 1e-12)
        tree = DelaunayCechComplex(points=self.points / unit).create_simplex_tree(last**2)
        tree.prune_above_dimension(self.max_dimension)
        diagrams = [unit * np.sqrt(bars) for bars in tree_diagrams(tree, self.max_dimension, field)]
        return [np.where(bars < inf, np.minimum(bars, self.max_radius), inf) for bars in diagrams]


def decided(filtration: SimplicialFiltration) -> Complex:
    """All its simplices, or those of the first fallback that rounding leaves in no doubt."""
    while True:
        try:
            (simplices := Complex(filtration)).layer(filtration.max_dimension)
        except UndecidedError as error:
            filtration = error.fallback()
        else:
            return simplices
