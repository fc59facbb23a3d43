"""The persistence of growing balls around points, from whichever complex is quickest: they all have it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt

import numpy as np
import scipy

from tda_embed.arrays import Floats
from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.diagrams import Diagrams, by_reduction
from tda_embed.core.ranks.filtration import SimplicialFiltration, UndecidedError, once_decided
from tda_embed.engines.delaunay import DelaunayCech
from tda_embed.engines.forecasts import require_room
from tda_embed.engines.trees import gudhi_obstacle
from tda_embed.errors import BudgetError
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.stars import is_tiny

_JUST_BEFORE, _LAST_BITS = 1 - 1e-7, 1 - 1e-12
_MOST_COORDINATES_OF_A_SPHERE = 30
_SLOWER_IF_DEGENERATE = 10
_OWN_SECONDS, _OWN_SECONDS_PER_POINT, _OWN_SECONDS_PER_PAIR = 1.5e-3, 4e-6, 2e-7  # at the least
_PROBES = 8


@dataclass(frozen=True, eq=False)
class Balls:
    points: Floats
    max_radius: float
    max_dimension: int
    budget: Budget

    def diagrams(self, field: int, own_only: bool) -> tuple[str, list[Floats]]:
        """The engine's name, and one array per degree."""
        delaunay = None if own_only or gudhi_obstacle(field) else self._delaunay
        if delaunay is None:
            return "native", self._closed(list(Diagrams(self._filtration).over(field)))
        if self._is_quicker_than(delaunay.seconds):
            with suppress(BudgetError):
                try:
                    return "native", self._closed(by_reduction(self._filtration, field))
                except UndecidedError:  # GUDHI's exact arithmetic settles any degeneracy, but slowly
                    if self._shortened.stars.cech_seconds < _SLOWER_IF_DEGENERATE * delaunay.seconds:
                        return "native", self._closed(by_reduction(self._shortened.as_cech(), field))
        return "gudhi", delaunay.diagrams(self.max_radius, self.max_dimension, field, self.budget)

    def require_memory(self, field: int, undecided: bool) -> None:
        """Raise `BudgetError` if `diagrams` is forecast to, even after an `undecided` alpha complex."""
        if gudhi_obstacle(field) or self._delaunay is None:
            require_room(self._filtration, field, undecided)

    def alpha_filtration(self) -> SimplicialFiltration:
        """Up to where the union is contractible. It is Čech's if rounding leaves a simplex in doubt."""
        alpha = self._alpha(min(self.max_radius, self._enclosing_radius / _JUST_BEFORE))
        return decided(alpha).filtration if alpha.max_radius else alpha.as_cech()

    def _alpha(self, radius: float) -> AlphaFiltration:
        return AlphaFiltration(self.points, radius, self.max_dimension, self.budget, accurate=True)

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
        if (
            is_tiny(len(self.points), self.max_dimension)
            or self.max_radius < _LAST_BITS * self._enclosing_radius
        ):
            return diagrams
        closed = [np.minimum(bars, min(self._enclosing_radius, self.max_radius)) for bars in diagrams]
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

    @cached_property
    def _delaunay(self) -> DelaunayCech | None:
        return DelaunayCech.of(self.points, self._enclosing_radius, self.budget)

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


def decided(filtration: SimplicialFiltration) -> Complex:
    """All its simplices, or those of the first fallback that rounding leaves in no doubt."""

    def listed(each: SimplicialFiltration) -> Complex:
        (simplices := Complex(each)).layer(each.max_dimension)
        return simplices

    return once_decided(filtration, listed)[1]
