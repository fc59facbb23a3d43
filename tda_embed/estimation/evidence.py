"""From a reading of the barcode to a result. Nothing here can say "certified"."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from math import inf

import numpy as np

from tda_embed.arrays import Integers, read_only
from tda_embed.core import Status
from tda_embed.core.bounds import Uncertainty
from tda_embed.core.ranks.graph import Graph
from tda_embed.core.theorems import Reach
from tda_embed.engines import FilteredComplex, Persistence
from tda_embed.errors import BudgetError, InputError
from tda_embed.estimation.barcode import Barcode, collapsed_graph
from tda_embed.estimation.reading import Reading, read
from tda_embed.estimation.result import Candidate, Estimate
from tda_embed.estimation.sorting import RIPS_RANGE
from tda_embed.estimation.spacing import SpacedLandmarks, spaced_landmarks
from tda_embed.figures import rounded_down, rounded_up
from tda_embed.input import Sample
from tda_embed.proof import prove
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks, require_landmarks
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation.triangles import BrokenTriangle, broken_triangle
from tda_embed.search.route import Route

_LANDMARKS = (1000, 2200)
_FEWEST_LANDMARKS_SHOWN = 80
# Looking for hypotheses is a courtesy, and may take this much memory.
_ALLOWANCE = 2e8


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimation:
    """What came of reading a barcode.

    Attributes:
        betti: None if the barcode leaves a doubt.
        landmarks: Few points with the same ranks as the barcode, on which classes are cheap to work out.
        complex: Their Rips complex.
        radii: Between these two, that complex has those ranks.
        persistence: The barcode that was read.
    """

    reason: str
    betti: tuple[int, ...] | None
    estimate: Estimate
    landmarks: Integers
    complex: FilteredComplex
    radii: tuple[float, float]
    persistence: Persistence
    observation: "Observation"

    @property
    def sample(self) -> Sample:
        return self.observation.sample

    @property
    def uncertainty(self) -> Uncertainty:
        return self.observation.uncertainty

    @property
    def field(self) -> int:
        return self.persistence.field

    @property
    def max_degree(self) -> int:
        return self.persistence.max_degree

    @property
    def nbytes(self) -> int:
        """Apart from the sample and `complex`."""
        return self.persistence.complex.nbytes

    def over(self, field: int) -> "Estimation":
        return self.observation.over(field).result()


@dataclass(frozen=True, eq=False)
class Observation:
    """The barcode of a sample, with the one hypothesis that may have been given."""

    sample: Sample
    uncertainty: Uncertainty
    route: Route
    reach: float | None
    covering_radius: float | None
    spaced: SpacedLandmarks
    barcode: Barcode
    broken: BrokenTriangle | None

    def over(self, field: int) -> "Observation":
        entries = self.sample.among(self.spaced.landmarks[: len(self.barcode.scales)])
        return replace(self, barcode=replace(self.barcode.over(field), entries=entries))

    def result(self) -> Estimation:
        """Over the barcode's own field. It keeps neither the matrix nor the simplices."""
        field, reading = self.barcode.field, read(self.barcode, self.reach, self.covering_radius)
        if not reading.doubt and (doubt := _cut_too_soon(self.barcode, reading, self.sample.cutoff)):
            reading = replace(reading, doubt=doubt)
        best, remarks = reading.candidates[0], list(reading.remarks)
        if self.broken:
            remarks.append(f"This is not quite a metric. {self.broken.explain(self.sample)}")
        if self.sample.approximate:
            remarks.append(
                "A graph only approximates geodesics, and may fall apart where the sample is thin."
            )
        found = None
        if reading.doubt:
            count, radii = min(len(self.barcode.entries), 200), best.radii
            reason = f"{reading.doubt}; more points, or the reach and the covering radius, would settle it."
        else:
            count, radii = self._small_complex(best, field)
            reason = (
                f"These bars stand clear of the sampling from radius {best.radii[0]:.3g} "
                f"to {best.radii[1]:.3g}; a proof needs both the reach and the covering radius."
            )
            found = self._certifying_hypotheses(best, field)
        landmarks = read_only(self.spaced.landmarks[:count])
        points = None if self.sample.points is None else self.sample.points[landmarks]
        graph = Graph.of_matrix(self.barcode.entries[:count, :count], radii[1], points, self.route.budget)
        reach, delta = found or (None, None)
        self.barcode.complex.release()
        return Estimation(
            reason=reason,
            betti=None if reading.doubt else best.betti,
            estimate=Estimate(
                reading.candidates, reach, delta, read_only(self.spaced.outliers), tuple(remarks)
            ),
            radii=radii,
            landmarks=landmarks,
            complex=FilteredComplex.of(graph, self.route.max_degree + 1, "rips"),
            persistence=Persistence(self.barcode.complex, "rips", field, "native", self.sample.description),
            observation=replace(self, barcode=replace(self.barcode, entries=np.zeros((0, 0)))),
        )

    def _small_complex(self, chosen: Candidate, field: int) -> tuple[int, tuple[float, float]]:
        """Few landmarks and close radii with the same ranks, on which the classes are cheap to work out."""
        (start, stop), entries, covers = chosen.radii, self.barcode.entries, self.spaced.covers
        count = max(int(np.count_nonzero(covers > 0.75 * stop)) + 1, _FEWEST_LANDMARKS_SHOWN)
        radii = np.linspace(start, stop, 12)[:-1].tolist()
        # A hole of the subset could stand in for a real class, but would not last as long.
        firsts = [radius for radius in radii if radius <= max(start, 0.65 * stop)]
        while count < len(entries):
            graph = collapsed_graph(entries[:count, :count], radii, self.route.budget)
            small = FilteredComplex.of(graph, len(chosen.betti), "rips")
            if sum(small.estimated_sizes) < 1e6:
                ranks = Persistence(small, "rips", field, "native").betti
                lasting = [first for first in firsts if ranks(first, radii[-1]) == chosen.betti]
                for pair in product(lasting, radii):
                    if pair[0] < pair[1] and ranks(*pair) == self.barcode.ranks(*pair) == chosen.betti:
                        return count, pair
            count = count * 4 // 3
        deaths = self.barcode.bars.deaths
        ends = sorted({start, stop, *deaths[(deaths > start) & (deaths < stop)].tolist()})
        end = next(end for end in ends if self.barcode.ranks(start, end) == chosen.betti)
        return len(entries), (start, end)

    def _certifying_hypotheses(self, chosen: Candidate, field: int) -> tuple[float, float] | None:
        """Guess from the range of radii, and keep a guess only if it really certifies these Betti numbers."""
        start, stop = chosen.radii
        route = replace(self.route, budget=Budget(min(self.route.budget.limit, _ALLOWANCE)))
        reaches = [rounded_down(share * stop / RIPS_RANGE, 2) for share in (0.92, 0.75) if stop > 0]
        usable = not (self.broken or self.sample.approximate or len(self.spaced.outliers))
        for reach in ([self.reach] if self.reach else reaches) if usable else []:
            most = rounded_down((0.75 if self.sample.kind == "points" else 0.625) * reach)
            # The sample's holes show that δ is not much below the radius at which they close.
            guess = max(min(rounded_up(1.1 * start, 2), most), rounded_up(start))
            if (delta := guess if self.covering_radius is None else self.covering_radius) <= most:
                theorem = Reach(**vars(self.uncertainty), reach=reach, covering_radius=delta)
                with suppress(BudgetError):
                    trial = prove(self.sample, theorem, route, None, field, metric=True)
                    if trial.status == Status.CERTIFIED and trial.betti == chosen.betti:
                        return reach, delta
        return None


def _cut_too_soon(barcode: Barcode, reading: Reading, cutoff: float) -> str | None:
    """A bar that is alive where the input's distances stop may be the shape's, however short so far."""
    unfinished = int(np.count_nonzero(barcode.bars.deaths == inf))
    if cutoff < inf and unfinished > sum(reading.candidates[0].betti):
        return (
            f"Distances beyond {cutoff:g} are unknown, and a bar that is alive there may belong to the shape"
        )
    return None


def _require_consistent_infinities(sample: Sample) -> None:
    """An infinite distance says that two points lie in separate pieces, so no third is near both."""
    if sample.points is not None or sample.cutoff < inf or sample.approximate:
        return
    for index in np.unique(np.linspace(0, sample.size - 1, 16).astype(int)).tolist():
        row = sample.row(index)
        via = int(np.where(row < inf, row, -1).argmax())
        if (parted := (row == inf) & (sample.row(via) < inf)).any():
            other = int(parted.argmax())
            raise InputError(
                f"The distance from point {sample.name(index)} to {sample.name(other)} is inf, which means "
                f"separate components, yet both have a finite distance to {sample.name(via)}. If inf stands "
                'for "not measured", keep only the finite entries, as a sparse matrix with absent="path" or '
                'absent="beyond".'
            )


def estimate(
    sample: Sample,
    uncertainty: Uncertainty,
    route: Route,
    hypothesis: tuple[float | None, float | None],
    landmarks: int | None,
    field: int,
) -> Estimation:
    """Read the barcode, and again with more landmarks if their spacing may be the cause of a doubt.

    `hypothesis` is the reach and the covering radius, at least one of which is None.
    """
    broken = broken_triangle(FarthestPoints(sample), uncertainty, route.budget)
    _require_consistent_infinities(sample)
    budget, error = route.budget, uncertainty.noise + uncertainty.rounding
    counts = [min(count, sample.size) for count in ([landmarks] if landmarks else _LANDMARKS)]
    require_landmarks(budget, counts[0], "Give a smaller count as `landmarks`")
    for count in counts:
        found = spaced_landmarks(sample, count)
        barcode = Barcode.of(sample, found, error, route.max_degree, field, budget)
        observation = Observation(sample, uncertainty, route, *hypothesis, found, barcode, broken)
        result = observation.result()
        used_all = len(barcode.entries) == len(found.landmarks)
        more_may_help = used_all and barcode.cover >= np.median(found.spacing) / 2 and barcode.cover > 0
        if result.betti or not more_may_help or counts[-1] > most_landmarks(budget):
            break
    return result
