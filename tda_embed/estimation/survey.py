"""Every view of one sample, each with its barcode."""

from dataclasses import dataclass, replace
from math import inf, isqrt

from tda_embed.estimation.projection import Projection, projection
from tda_embed.estimation.views.alpha import alpha_view
from tda_embed.estimation.views.barcode import Bars, View
from tda_embed.estimation.views.chain import MOST_POINTS, chain_views
from tda_embed.estimation.views.density import Density
from tda_embed.estimation.views.repeats import repeat_radius
from tda_embed.estimation.views.spacing import SpacingView, spacing_view
from tda_embed.estimation.views.subsample import Subsample
from tda_embed.estimation.views.walk import walk_views
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget

LANDMARKS = 1000
_SUBSAMPLE = 2000
_BYTES_PER_PAIR = 40  # of a subsample: its distances, walks, overlaps and their order


@dataclass(frozen=True, eq=False)
class Survey:
    """The spacing view comes first, and is always there unless the alpha view has taken its place.

    Attributes:
        error: The stated noise and the rounding.
        clutter_width: How far a background of clutter extends from the dense parts, or 0.
    """

    projection: Projection | None
    error: float
    clutter_width: float
    spacing: SpacingView
    others: tuple[View, ...]
    bars: tuple[Bars, ...]
    field: int

    @classmethod
    def of(
        cls, sample: Sample, landmarks: int, error: float, max_degree: int, field: int, budget: Budget
    ) -> tuple["Survey", Subsample]:
        """With the subsample that the other views used, which is too large for a result to keep."""
        projected = projection(sample, budget)
        space = projected.points if projected else sample
        budget = budget.less(space.nbytes if projected else 0)
        repeats = repeat_radius(space)
        spacing, bars = spacing_view(space, landmarks, repeats, error, max_degree, field, budget)
        points = Subsample.of(
            space, min(_SUBSAMPLE, isqrt(int(budget.limit) // (2 * _BYTES_PER_PAIR))), repeats
        )
        budget = budget.less(_BYTES_PER_PAIR * len(points) ** 2)
        others: list[tuple[View, Bars]] = []
        clutter_width = 0.0
        if points.distances.max() < inf:  # ranks need every distance
            density = Density.of(points)
            clutter_width = density.clutter_width
            others += walk_views(points, density.is_dense, max_degree, field, budget)
            # Even spacing shows best in the input's own distances.
            own = points
            if projected and sample.size <= MOST_POINTS:
                own = Subsample.of(sample, MOST_POINTS, repeat_radius(sample))
            others += chain_views(own, max_degree, field, budget)
        views, all_bars = tuple(view for view, _ in others), (bars, *(bars for _, bars in others))
        return cls(projected, error, clutter_width, spacing, views, all_bars, field), points

    @property
    def space(self) -> Sample:
        """What the views look at: the sample, or its projection."""
        return self.spacing.space

    @property
    def views(self) -> tuple[View, ...]:
        return self.spacing, *self.others

    @property
    def max_degree(self) -> int:
        return self.bars[0].max_degree

    @property
    def nbytes(self) -> int:
        """Apart from the sample."""
        projected = self.projection.nbytes if self.projection else 0
        return projected + sum(view.nbytes for view in self.views)

    def with_landmarks(self, landmarks: int, budget: Budget) -> "Survey":
        spacing, bars = spacing_view(
            self.space, landmarks, repeat_radius(self.space), self.error, self.max_degree, self.field, budget
        )
        return replace(self, spacing=spacing, bars=(bars, *self.bars[1:]))

    def at_own_scale(self, budget: Budget) -> "Survey | None":
        """With the alpha view in place of the spacing view, if there is one."""
        found = alpha_view(
            self.space, repeat_radius(self.space), self.error, self.max_degree, self.field, budget
        )
        return found and replace(self, spacing=found[0], bars=(found[1], *self.bars[1:]))

    def over(self, field: int) -> "Survey":
        bars = tuple(Bars.of(view.complex(self.max_degree), field) for view in self.views)
        return replace(self, bars=bars, field=field)
