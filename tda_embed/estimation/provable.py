"""Hypotheses under which an estimate could be proved. They are offered only if they do certify it."""

from contextlib import suppress
from dataclasses import replace

from tda_embed.core import Status
from tda_embed.core.bounds import Uncertainty
from tda_embed.core.theorems import Reach
from tda_embed.errors import BudgetError
from tda_embed.estimation.judgement import Judgement
from tda_embed.estimation.projection import MOST_CLEAN_COMPONENTS
from tda_embed.estimation.reading import RIPS_RANGE
from tda_embed.figures import rounded_down, rounded_up
from tda_embed.input import Sample
from tda_embed.proof import prove
from tda_embed.runtime.budget import Budget
from tda_embed.search.route import Route

_ALLOWANCE = 2e8  # bytes: looking for hypotheses is a courtesy


def certifying_hypotheses(
    judgement: Judgement, sample: Sample, uncertainty: Uncertainty, route: Route
) -> tuple[float, float] | None:
    """A reach and a covering radius, guessed from the range of radii of the finest view."""
    spacing = judgement.reading_of(judgement.survey.spacing.name)
    betti, (start, stop) = spacing.candidate.betti, spacing.candidate.radii
    if betti != judgement.best.betti or not _is_worth_trying(judgement, sample, start):
        return None
    route = replace(route, budget=Budget(min(route.budget.limit, _ALLOWANCE)))
    reaches = [rounded_down(share * stop / RIPS_RANGE, 2) for share in (0.92, 0.75) if stop > 0]
    for reach in [judgement.reach] if judgement.reach else reaches:
        most = rounded_down((0.75 if sample.kind == "points" else 0.625) * reach)
        # The sample's holes show that δ is not much below the radius at which they close.
        guess = max(min(rounded_up(1.1 * start, 2), most), rounded_up(start))
        if (delta := guess if judgement.covering_radius is None else judgement.covering_radius) <= most:
            theorem = Reach(**vars(uncertainty), reach=reach, covering_radius=delta)
            with suppress(BudgetError):
                trial = prove(sample, theorem, route, None, judgement.survey.field, metric=True)
                if trial.status == Status.CERTIFIED and trial.betti == betti:
                    return reach, delta
    return None


def _is_worth_trying(judgement: Judgement, sample: Sample, holes: float) -> bool:
    """The theorem needs every point on the shape, within the noise that was stated."""
    survey = judgement.survey
    if sample.approximate or len(survey.spacing.outliers):
        return False
    if survey.projection and survey.projection.noise > survey.error:
        return False
    if sample.points is not None and sample.points.shape[1] > MOST_CLEAN_COMPONENTS:
        return False  # a proof on every coordinate would take far longer than the estimate
    stated = judgement.reach is not None or judgement.covering_radius is not None
    return stated or judgement.blur.noise <= holes / 2 + survey.error
