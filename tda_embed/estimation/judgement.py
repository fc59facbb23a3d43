"""All the tests on one sample, and what they come to. Nothing here can say "certified"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, inf

import numpy as np

from tda_embed.estimation.choice import candidates, chosen, clearest, top_degree
from tda_embed.estimation.reading import NARROW, Reading, null_for
from tda_embed.estimation.resolution import Blur, sampling_radius
from tda_embed.estimation.result import Candidate, Feature
from tda_embed.estimation.series import Series
from tda_embed.estimation.survey import LANDMARKS, Survey
from tda_embed.estimation.views.alpha import is_thin
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks, require_landmarks

_MORE_LANDMARKS = 2200
_RUNNERS_UP = 3
_FEWEST_POINTS = 20


@dataclass(frozen=True, eq=False)
class Judgement:
    """The views of a sample, read with the one hypothesis that may have been given.

    Attributes:
        looked_twice: The spacing view was made again with more landmarks, which counts as more tests.
        own_scale: If the alpha view gave the same answer, the largest hole that it could have missed.
    """

    survey: Survey
    blur: Blur
    series: Series
    reach: float | None
    covering_radius: float | None
    looked_twice: bool = False
    own_scale: float = inf

    @classmethod
    def of(
        cls,
        sample: Sample,
        hypothesis: tuple[float | None, float | None],
        landmarks: int | None,
        error: float,
        max_degree: int,
        field: int,
        budget: Budget,
    ) -> "Judgement":
        """Look again, more finely, where the landmarks and not the data limit what can be seen."""
        count = min(landmarks or LANDMARKS, sample.size)
        require_landmarks(budget, count, "Give a smaller count as `landmarks`")
        survey, points = Survey.of(sample, count, error, max_degree, field, budget)
        first = cls(survey, Blur.of(sample, survey, points), Series.of(points), *hypothesis)
        del points
        # The bound on the noise is loose for a shape that tapers, so thinness is evidence too.
        is_clean = first._landmarks_limit or (survey.spacing.could_be_finer and is_thin(survey.space))
        if is_clean and not landmarks and (finest := survey.at_own_scale(budget)):
            fine = replace(first, survey=finest, looked_twice=True)
            if fine._only_confirms(first):
                return replace(first, own_scale=fine._sampling_radius)
            if fine._refines(first):
                return fine
        more = min(_MORE_LANDMARKS, sample.size)
        if first.doubt and first._landmarks_limit and not landmarks and more <= most_landmarks(budget):
            return replace(first, survey=survey.with_landmarks(more, budget), looked_twice=True)
        return first

    def _only_confirms(self, coarse: "Judgement") -> bool:
        return (
            not coarse.doubt and self.readings[0].is_settled and self.readings[0].betti == coarse.best.betti
        )

    def _refines(self, coarse: "Judgement") -> bool:
        """Up close, a surface drawn by a path or by scan lines is only curves. That is no refinement."""
        fine = self.readings[0]
        if top_degree(fine) < top_degree(coarse.best) or sum(fine.betti) == 1:
            return False
        together = fine.candidate.betti  # features that end before others begin may be flaws of a mesh
        has_more = together != coarse.best.betti and np.greater_equal(together, coarse.best.betti).all()
        return fine.is_settled or bool((has_more or fine.doubtful.any()) and any(together[2:]))

    def over(self, field: int) -> "Judgement":
        return replace(self, survey=self.survey.over(field))

    @cached_property
    def tests(self) -> int:
        """One for each view and degree. The p-values are multiplied by this."""
        views = [*self.survey.views, *[self.survey.spacing] * self.looked_twice]
        degrees = range(self.survey.max_degree + 1)
        return sum(null_for(view, "score", degree) is not None for view in views for degree in degrees)

    @cached_property
    def unaided(self) -> list[Reading]:
        pairs = zip(self.survey.views, self.survey.bars, strict=True)
        spacing, *others = (Reading.of(view, bars, self.tests) for view, bars in pairs)
        if others and others[0].view.name == "walk":
            spacing = spacing.without_necks(others[0])
        return [spacing, *others]

    @cached_property
    def readings(self) -> list[Reading]:
        if self.covering_radius is not None:
            return [reading.given_cover(self.covering_radius) for reading in self.unaided]
        if self.reach is not None:
            return [reading.given_reach(self.reach) for reading in self.unaided]
        return self.unaided

    @cached_property
    def _choice(self) -> tuple[Reading, str | None]:
        return chosen(self.readings, self.survey.clutter_width > 0)

    @property
    def best(self) -> Reading:
        return self._choice[0]

    @cached_property
    def doubt(self) -> str | None:
        """Why there is no answer, if there is none."""
        return next(filter(None, self._doubts()), None)

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return candidates(self.best, self.readings) if self.doubt else (clearest(self.best, self.readings),)

    @property
    def resolution(self) -> float:
        # The dense view is blind to whatever lies among the clutter.
        unseen = self.survey.clutter_width if self.best.view.name == "dense" else 0
        if self.reach is not None and self.reach_rules_out_features:
            unseen = max(unseen, self.reach)
        return min(max(hypot(self._sampling_radius, self.blur.radius), unseen), self.blur.extent)

    @property
    def advice(self) -> str:
        """Whichever of noise, landmarks and sample size limits the resolution."""
        if self.doubt == self.series.doubt(self.best, self.readings):
            return "a longer recording, which returns to each place many times, would help"
        if self.survey.projection and self.blur.radius > self._sampling_radius:
            return f"noise of about {self.blur.noise:.2g} is the limit, so averaging repeats would help"
        if self._landmarks_limit:
            return "the landmarks are sparser than the sample, so a larger count as `landmarks` may help"
        return "the spacing of the sample is the limit, so more points would help"

    @property
    def reach_rules_out_features(self) -> bool:
        pairs = zip(self.unaided, self.readings, strict=True)
        # A gap in a walk may be only a dip in density.
        return any(
            (before.accepted & ~after.accepted & ((before.bars.degrees > 0) | before.view.is_metric)).any()
            for before, after in pairs
        )

    def reading_of(self, view: str) -> Reading:
        return next(each for each in (self.best, *self.readings) if each.view.name == view)

    def features(self, candidate: Candidate) -> tuple[Feature, ...]:
        """Those of the candidate, and the strongest others of its view. In a doubt, those of all views."""
        own, (start, stop) = self.reading_of(candidate.view), candidate.radii
        found = []
        for reading in [own, *(each for each in self.readings if self.doubt and each.view is not own.view)]:
            counted = (reading.bars.births <= start) & (reading.bars.deaths > stop) & (reading is own)
            order = np.lexsort([-reading.view.scores(reading.bars), reading.p_values])
            order = order[order > 0]  # the first component is no feature
            others = order[~counted[order] & ((reading.p_values[order] < 1) | (reading is own))]
            shown = [*order[counted[order]], *others[:_RUNNERS_UP]]
            found += [reading.feature(bar, bool(counted[bar])) for bar in shown]
        return tuple(sorted(found, key=lambda feature: feature.p_value))

    @cached_property
    def _sampling_radius(self) -> float:
        return min(sampling_radius(self.survey, self.tests), self.own_scale)

    @property
    def _landmarks_limit(self) -> bool:
        """Whether the landmarks, and neither the sample nor its noise, limit the resolution."""
        return self.survey.spacing.could_be_finer and self.blur.radius < self._sampling_radius

    @property
    def _may_be_uneven_sampling(self) -> bool:
        """Whether only the dense view has a hole, and neither noise nor clutter explains the points in it."""
        best, others = self.best, (each for each in self.readings if each.view is not self.best.view)
        if best.view.name != "dense" or self.survey.clutter_width:
            return False
        alone = all(sum(each.betti[1:]) < sum(best.betti[1:]) for each in others)
        return alone and self.blur.radius < best.candidate.radii[1]

    @property
    def _noise_may_close_a_neck(self) -> bool:
        """Whether a piece has several loops and no void, and the noise could hide more than a narrow gap."""
        pieces, loops, *voids = (*self.best.betti, 0)
        is_wide = NARROW * self.blur.radius > self.best.candidate.radii[1]
        return loops > pieces and not any(voids) and is_wide and self.reach is None

    def _doubts(self) -> Iterator[str | None]:
        best, cutoff = self.best, self.survey.space.cutoff
        if cutoff < inf and np.count_nonzero(best.bars.deaths == inf) > sum(best.betti):
            yield f"Distances beyond {cutoff:g} are unknown, and a bar alive there may be the shape's"
        if self.blur.extent > 0 and best.view.size < _FEWEST_POINTS and best.view.name != "chain":
            yield "There are too few distinct points to tell a shape from chance"
        yield self._choice[1]
        if self.reach is None:  # a reach rules out chance crossings
            yield self.series.doubt(best, self.readings)
        if self._noise_may_close_a_neck:
            yield "Noise this large could close a neck, and so make two loops of one"
        if self._may_be_uneven_sampling:
            yield "A region is thinly sampled, and there is too little noise to have filled a hole there"
        if sum(best.betti) > 1 or self.blur.extent == 0:
            return
        if self.reach is not None and self.reach_rules_out_features:
            yield "Every clear feature ends at a smaller radius than the stated reach allows"
        if self.blur.hides_shape:
            yield "No feature stands out, but the noise would blur one as large as the whole shape"
        would_have_shown = (
            self._sampling_radius < self.blur.extent and 2 * self.blur.radius < self.blur.spread
        )
        if not (would_have_shown or self.blur.middle_is_filled):
            yield "No feature stands out, but nothing shows that the middle of the sample is filled"
