"""The bars of one view, tested against the null."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.components import components
from tda_embed.engines.graphs import as_sparse
from tda_embed.estimation.null import TAIL, Null
from tda_embed.estimation.result import Candidate, Feature
from tda_embed.estimation.views.barcode import STEP, Bars, View

# A feature is accepted below the first p-value, and leaves a doubt below the second.
SIGNIFICANT, SUGGESTIVE = 0.01, 0.05
LATE = 0.002  # a bar bridges a gap if random sampling is less likely than this to delay it so
FEWEST_POINTS_TO_JUDGE_A_NECK = 700  # with fewer, a walk may miss even a clean ring
_SURE = 1e-3  # a view does not overlook a feature that would get so small a p-value
_CLEARANCE = 1.4  # a void needs about this range of radii, after the last hole closes, to be seen
NARROW = 4  # a gap is narrow if the hole behind it is this many times as wide
RIPS_RANGE = 0.8  # Rips keeps the classes of a shape of reach α up to radius 0.81·α


@dataclass(frozen=True, eq=False)
class Reading:
    """For each bar of a view, what speaks for it.

    Attributes:
        p_values: Corrected for all tests.
        accepted: Significant, and born within the spacing of the sample.
        doubtful: Neither accepted nor dismissed.
        timeliness: The chance that random sampling delays a bar as much.
        late: Born across a gap.
        coarser: Significant but late: a feature of the shape as seen from afar.
    """

    view: View
    bars: Bars
    p_values: Floats
    accepted: Booleans
    doubtful: Booleans
    timeliness: Floats
    late: Booleans
    coarser: Booleans

    @classmethod
    def of(cls, view: View, bars: Bars, tests: int) -> "Reading":
        scores = view.scores(bars)
        p_values = np.minimum(tests * _chances(view, bars, "score", scores), 1)
        p_values[scores == inf] = p_values[0] = 0  # pieces that nothing joins, and the first one
        significant = p_values <= SIGNIFICANT
        timeliness = _chances(view, bars, "delay", view.delays(bars))
        late = timeliness < LATE
        late |= _left_by_a_loop(bars, significant & ~late)
        accepted = significant & ~late
        # Rips makes up bars as real ones die.
        in_range = bars.births < RIPS_RANGE * bars.deaths[accepted].min()
        doubtful = (p_values <= SUGGESTIVE) & ~significant & ~late & in_range
        # A hole that is born on time has bridged a wider gap than these, and sampling explained that one.
        doubtful &= (bars.degrees > 0) | (bars.deaths > bars.births[accepted].max())
        return cls(view, bars, p_values, accepted, doubtful, timeliness, late, significant & late & in_range)

    def with_pieces(self, most: int) -> "Reading":
        """Only the strongest gaps count."""
        accepted = self.accepted.copy()
        accepted[self.ranked(self.bars.degrees == 0)[most:]] = False
        return replace(self, accepted=accepted, doubtful=self.doubtful & (self.bars.degrees > 0))

    def without_necks(self, walk: "Reading") -> "Reading":
        """Noise or thin sampling can close a neck, and so make a loop. A walk is seldom fooled by that.

        A loop is taken to bridge a gap if it is rather late here, and the walk, which sees loops of its
        size, has too few.
        """
        if self.bars.max_degree == 0 or walk.view.size < FEWEST_POINTS_TO_JUDGE_A_NECK:
            return self
        seen = walk.counts((walk.p_values <= SUGGESTIVE) & ~walk.late)[1]
        loops = self.ranked((self.accepted | self.doubtful) & (self.bars.degrees == 1))[seen:]
        necks = np.zeros_like(self.late)
        necks[loops] = self.timeliness[loops] < TAIL
        necks &= self.bars.deaths > least_death(walk.view, 1, _SURE)
        return replace(
            self,
            accepted=self.accepted & ~necks,
            doubtful=self.doubtful & ~necks,
            late=self.late | necks,
            coarser=self.coarser | (self.accepted & necks),
        )

    def confirmed_by(self, other: "Reading") -> "Reading":
        """Where the other view has established more features of a degree, the next best bars here are those.

        They take over its p-values. They must stand out here too, if only among the top tenth of the null.
        """
        accepted, p_values = self.accepted.copy(), self.p_values.copy()
        for degree in range(1, self.bars.max_degree + 1):
            theirs = other.ranked(other.accepted & (other.bars.degrees == degree))
            ours = self.ranked((self.bars.degrees == degree) & ~self.late & (self.p_values < 1))
            for own, established in zip(ours, theirs, strict=False):
                if not accepted[own]:
                    accepted[own], p_values[own] = True, other.p_values[established]
        return replace(self, accepted=accepted, p_values=p_values, doubtful=self.doubtful & ~accepted)

    def given_cover(self, covering_radius: float) -> "Reading":
        """The shape's classes are born by the radius at which the landmarks cover it."""
        cover = self.view.step * (covering_radius + self.view.covers[-1])
        covered = self.bars.births <= cover
        in_doubt = (self.doubtful | self.coarser) & covered
        accepted = self.accepted | (in_doubt & (self.bars.deaths > 1.3 * cover))
        still_open = covered & ~accepted
        return replace(
            self, accepted=accepted, doubtful=self.doubtful & still_open, coarser=self.coarser & still_open
        )

    def given_reach(self, reach: float) -> "Reading":
        """The shape's classes last until nearly the reach, and it has no gap that is narrower."""
        # A walk's barcode stops at a rank, which says nothing of how much longer a hole would last.
        known = (self.bars.degrees == 0) | self.view.is_metric
        deaths = np.where(known, self.bars.deaths, np.minimum(self.bars.deaths, self.view.end))
        lasting = deaths >= 0.9 * RIPS_RANGE * reach
        in_doubt = (self.doubtful | self.coarser) & lasting
        accepted = (self.accepted & lasting) | (in_doubt & (self.bars.births <= 0.6 * reach))
        still_open = in_doubt & ~accepted & (self.bars.births <= RIPS_RANGE * reach)
        return replace(
            self, accepted=accepted, doubtful=self.doubtful & still_open, coarser=self.coarser & still_open
        )

    def counts(self, some: Booleans) -> tuple[int, ...]:
        return tuple(np.bincount(self.bars.degrees[some], minlength=self.bars.max_degree + 1).tolist())

    @property
    def betti(self) -> tuple[int, ...]:
        return self.counts(self.accepted)

    @cached_property
    def candidate(self) -> Candidate:
        return self.keeping(self.accepted)

    def keeping(self, kept: Booleans) -> Candidate:
        """The range from where the sampling's holes have closed to where the first of these bars ends."""
        births, deaths = self.bars.births, self.bars.deaths
        born = float(births[kept].max())
        ends = np.append(deaths[kept], births[self.coarser & ~kept & (births > born)])
        stop = max(born, min(float(ends.min()) / self.view.step, self.view.end))
        closed = ~kept & ~self.late & (deaths <= stop)
        start = max(born, float(deaths[closed].max(initial=0)))
        if self.bars.ranks(start, stop) != self.counts(kept):
            start = born  # before a later bar that lasts as long
        return Candidate(self.bars.ranks(start, stop), (start, stop), self.view.name)

    @cached_property
    def rivals(self) -> Booleans:
        """Coarser features that last longer, as a ratio of radii, than the reading without them."""
        births, deaths = self.bars.births, np.minimum(self.bars.deaths, self.view.end)
        return np.asarray(self.coarser & (deaths * self.candidate.radii[0] > births**2))

    @property
    def nearly_closed(self) -> Booleans:
        """Coarser features whose gap is narrow, as in a ring with one stretch that was never visited."""
        return np.asarray(
            self.coarser & (np.minimum(self.bars.deaths, self.view.end) > NARROW * self.bars.births)
        )

    @property
    def is_crowded(self) -> bool:
        """Whether other bars last about as long as the accepted ones.

        The last hole of a sparse surface closes so late that the void behind it is brief, or never forms.
        """
        bars, (start, stop) = self.bars, self.candidate.radii
        if self.candidate.betti != self.betti:
            return True
        others = ~self.accepted & ~self.late
        brief = others & (bars.degrees > 1) & (bars.births < stop) & (bars.deaths >= stop)
        open_holes = others & (bars.degrees == 1) & (bars.births <= start) & (_CLEARANCE * bars.deaths > stop)
        may_hide_a_void = bars.max_degree > 1 and not any(self.betti[2:]) and open_holes.any()
        return any(self.betti[1:]) and bool(brief.any() or may_hide_a_void)

    @property
    def is_settled(self) -> bool:
        """Whether no bar is in doubt, and none but the accepted ones outlasts the view."""
        still_open = (
            (self.bars.deaths == inf) & (self.bars.births <= self.candidate.radii[0]) & ~self.accepted
        )
        return not (self.doubtful.any() or self.is_crowded or still_open.any())

    @property
    def every_piece_has_a_hole(self) -> bool:
        graph = self.view.graph
        graph = graph.with_edges(graph.lengths <= 2 * self.candidate.radii[1])
        pieces = components(as_sparse(graph, np.ones(len(graph.edges))))
        holes = np.flatnonzero(self.accepted & (self.bars.degrees > 0))
        return len({pieces[self.bars.creators[bar][0]] for bar in holes}) >= self.betti[0]

    def feature(self, bar: int, accepted: bool = False) -> Feature:
        radii = float(self.bars.births[bar]), float(self.bars.deaths[bar])
        degree, p_value = int(self.bars.degrees[bar]), float(self.p_values[bar])
        return Feature(degree, p_value, accepted, radii, bool(self.late[bar]), self.view.name)

    def ranked(self, some: Booleans) -> Integers:
        """Those bars, the strongest first. The first component comes before all."""
        bars = np.flatnonzero(some)
        return bars[np.lexsort([-self.bars.deaths[bars], self.p_values[bars], bars > 0])]


def _left_by_a_loop(bars: Bars, real: Booleans) -> Booleans:
    """As a loop is filled, Rips leaves short-lived spheres in its place."""
    ends = bars.deaths[real & (bars.degrees == 1)][:, None]
    follows = (STEP * bars.births >= ends) & (RIPS_RANGE * bars.births <= ends)
    return np.asarray((bars.degrees > 1) & follows.any(axis=0))


def null_for(view: View, statistic: Literal["score", "delay"], degree: int) -> Null | None:
    """Shortest paths go around the holes that sampling leaves in a graph, so they have their own null."""
    of_paths = view.space.approximate and Null.of(f"{view.name}-of-paths", statistic, degree, view.size)
    return of_paths or Null.of(view.name, statistic, degree, view.size)


def least_death(view: View, degree: int, chance: float) -> float:
    """The radius until which a bar of the spacing or walk view must last, to be this unlikely by chance."""
    score, delay = null_for(view, "score", degree), null_for(view, "delay", degree)
    assert score, "these views test every degree"
    return view.death_at(score.value(chance), delay.start if delay else None)


def _chances(view: View, bars: Bars, statistic: Literal["score", "delay"], values: Floats) -> Floats:
    chances = np.ones(len(values))
    for degree in range(bars.max_degree + 1):
        if null := null_for(view, statistic, degree):
            chances[bars.degrees == degree] = null.chance(values[bars.degrees == degree])
    return chances
