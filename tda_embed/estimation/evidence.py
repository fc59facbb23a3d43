"""From the judgement on a sample to a result."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from tda_embed.arrays import Integers, read_only
from tda_embed.core.bounds import Uncertainty
from tda_embed.engines import FilteredComplex, Persistence
from tda_embed.errors import InputError
from tda_embed.estimation.carrier import small_complex
from tda_embed.estimation.judgement import Judgement
from tda_embed.estimation.projection import Projection
from tda_embed.estimation.provable import certifying_hypotheses
from tda_embed.estimation.reading import RIPS_RANGE, SIGNIFICANT
from tda_embed.estimation.result import Candidate, Estimate
from tda_embed.estimation.views.alpha import AlphaView
from tda_embed.estimation.views.barcode import View
from tda_embed.figures import rounded_up
from tda_embed.input import Sample
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation.triangles import BrokenTriangle, broken_triangle
from tda_embed.search.route import Route

_LANDMARKS_SHOWN = 200  # of an inconclusive result


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimation:
    """What came of the tests.

    Attributes:
        betti: None if they leave a doubt.
        view: The one that gave the first candidate.
        projection: What was applied to the sample for that view, if anything.
        landmarks: Few of its points with the same ranks, on which classes are cheap to work out.
        complex: Their complex, in that view's dissimilarities.
        radii: Between these two, that complex has those ranks.
        persistence: That view's barcode.
    """

    reason: str
    betti: tuple[int, ...] | None
    estimate: Estimate
    view: View
    projection: Projection | None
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
        return self.observation.judgement.survey.nbytes

    def over(self, field: int) -> "Estimation":
        """A candidate that the user took stays taken, with the ranks that it has over the other field."""
        observation = replace(self.observation, judgement=self.observation.judgement.over(field))
        if self.estimate.chosen_by != "user":
            return observation.result()
        taken = self.estimate.candidates[0]
        ranks = observation.judgement.reading_of(taken.view).bars.ranks(*taken.radii)
        return observation.result(replace(taken, betti=ranks))

    def accepting(self, betti: tuple[int, ...]) -> "Estimation":
        for candidate in self.estimate.candidates:
            if candidate.betti == betti:
                return self if self.betti == betti else self.observation.result(candidate)
        offered = ", ".join(str(candidate.betti) for candidate in self.estimate.candidates)
        raise InputError(f"{betti} is not one of the candidates, which are {offered}.")


@dataclass(frozen=True, eq=False)
class Observation:
    """A sample, and the judgement on it."""

    sample: Sample
    uncertainty: Uncertainty
    route: Route
    judgement: Judgement
    broken: BrokenTriangle | None

    def result(self, taken: Candidate | None = None) -> Estimation:
        """As the evidence has it, or with the candidate that the user has `taken`."""
        judgement, budget = self.judgement, self.route.budget
        survey, candidates = judgement.survey, judgement.candidates
        if taken:
            candidates = (taken, *(other for other in candidates if other.betti != taken.betti))
        first, answered = candidates[0], bool(taken or not judgement.doubt)
        reading = judgement.reading_of(first.view)
        view, found = reading.view, None
        count, radii = min(len(view.landmarks), _LANDMARKS_SHOWN), first.radii
        if answered or isinstance(view, AlphaView):
            count, radii = small_complex(reading, first, survey.field, budget)
        if not (judgement.doubt or taken or self.broken):
            found = certifying_hypotheses(judgement, self.sample, self.uncertainty, self.route)
        reach, covering_radius = found or (None, None)
        projection = None if view.space is self.sample else survey.projection
        whole = view.complex(survey.max_degree)
        return Estimation(
            reason=self._reason(taken),
            betti=first.betti if answered else None,
            estimate=Estimate(
                candidates=candidates,
                features=judgement.features(first),
                resolution=rounded_up(judgement.resolution, 2),
                steps=(*([projection.description] if projection else []), view.description),
                chosen_by="user" if taken else "evidence",
                reach=reach,
                covering_radius=covering_radius,
                outliers=read_only(view.outliers),
                remarks=self._remarks(),
            ),
            view=view,
            projection=projection,
            landmarks=read_only(view.landmarks[:count]),
            complex=view.carrier(count, radii[1], survey.max_degree, budget),
            radii=radii,
            persistence=Persistence(whole, whole.rule, survey.field, "native", self.sample.description),
            observation=self,
        )

    def _reason(self, taken: Candidate | None) -> str:
        judgement = self.judgement
        if taken:
            doubt = f" {judgement.doubt}." if judgement.doubt else ""
            return f"You chose this candidate; the evidence does not settle it.{doubt}"
        if judgement.doubt:
            return f"{judgement.doubt}; {judgement.advice}."
        proof = "a proof needs both the reach and the covering radius"
        if sum(judgement.best.betti) == 1:
            return f"No hole or gap is more than sampling explains; {proof}."
        if np.isinf(self.sample.row(0)).any() and self.sample.cutoff == inf:
            return (
                f"The input has no finite distance between some pieces, so they count as separate; {proof}."
            )
        if judgement.best.p_values[judgement.best.accepted].max() > SIGNIFICANT:
            return f"The data suggests these features, and your hypothesis settles it; {proof}."
        return (
            f"A shape without holes gives features this clear in under {SIGNIFICANT:.0%} of samples; {proof}."
        )

    def _remarks(self) -> tuple[str, ...]:
        judgement, remarks = self.judgement, []
        if judgement.reach is not None and judgement.reach_rules_out_features:
            least = RIPS_RANGE * judgement.reach
            remarks.append(f"The reach rules out clear features that end below radius {least:.3g}.")
        if self.broken:
            remarks.append(f"This is not quite a metric. {self.broken.explain(self.sample)}")
        if self.sample.approximate:
            remarks.append(
                "A graph only approximates geodesics, and may fall apart where the sample is thin."
            )
        return tuple(remarks)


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
    """`hypothesis` is the reach and the covering radius, at least one of which is None."""
    broken = broken_triangle(FarthestPoints(sample), uncertainty, route.budget)
    _require_consistent_infinities(sample)
    error = uncertainty.noise + uncertainty.rounding
    judgement = Judgement.of(sample, hypothesis, landmarks, error, route.max_degree, field, route.budget)
    return Observation(sample, uncertainty, route, judgement, broken).result()
