"""What a certificate assumes and cannot prove."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tda_embed import options
from tda_embed.certificate.sampling import SamplingModel
from tda_embed.errors import InputError
from tda_embed.figures import exactly
from tda_embed.input import Sample
from tda_embed.input.bounds import Uncertainty
from tda_embed.radii import Interleaving, Pairs
from tda_embed.radii.check import up

UNBOUNDED = (
    "Paths through a graph are not the shape's geodesics until their error is stated: "
    "pass noise= or relative_noise=, above 0."
)


@dataclass(frozen=True, kw_only=True)
class Hypotheses(Uncertainty):
    """The shape's reach is at least `reach`, and all of it is within `covering_radius` of the sample.

    Attributes:
        sampling: The model that gave the covering radius, which then holds with its confidence only.
    """

    reach: float
    covering_radius: float
    sampling: SamplingModel | None = None

    def landmark_radius(self, farthest: float | None) -> float:
        """δ + η + r, for landmarks whose largest entry to another point is `farthest`."""
        r = 0.0 if farthest is None else float(self.bounds(np.array(farthest)).upper)
        return up(self.covering_radius + self.displacement + r)

    def interleaving(self, pairs: Pairs, delta: float, max_degree: int, cech: bool) -> Interleaving:
        return Interleaving(pairs, self.reach, delta, max_degree, self.kind == "geodesic", cech)

    def __str__(self) -> str:
        parts = [f"reach ≥ {exactly(self.reach)}", f"covering radius ≤ {exactly(self.covering_radius)}"]
        return ", ".join([*parts, *described(self)])


def described(uncertainty: Uncertainty) -> list[str]:
    """The assumptions about the entries, in words. Rounding a number could flatter it."""
    names = {"geodesic": "geodesic distances", "euclidean": "straight-line distances", "points": "points"}
    parts = [
        names[uncertainty.kind],
        f"noise ≤ {exactly(uncertainty.noise)}" if uncertainty.noise else "no noise",
    ]
    if uncertainty.relative_noise:
        parts.append(f"relative noise ≤ {exactly(uncertainty.relative_noise)}")
    return [*parts, f"rounding ≤ {exactly(uncertainty.rounding)}"]


def uncertainty_of(sample: Sample, noise: Any, relative_noise: Any) -> Uncertainty:
    """The stated noise, checked, together with what the input says of itself."""
    relative_noise = options.fraction("relative_noise", relative_noise)
    if relative_noise and sample.kind == "points":
        raise InputError(
            "relative_noise has no meaning for points. Give their distance from the shape as noise."
        )
    return Uncertainty(
        kind=sample.kind,
        noise=options.length("noise", noise),
        relative_noise=relative_noise,
        rounding=sample.rounding_bound,
        cutoff=sample.cutoff,
    )


def is_unbounded(sample: Sample, uncertainty: Uncertainty) -> bool:
    """The entries only approximate geodesics, and the user has not said how well."""
    return sample.approximate and not (uncertainty.noise or uncertainty.relative_noise)
