"""From what the user states to a theorem with its hypotheses."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from math import inf
from typing import Any

from tda_embed import options
from tda_embed.core.bounds import Uncertainty
from tda_embed.core.theorems import THEOREMS, Reach, Theorem
from tda_embed.errors import InputError
from tda_embed.input import Sample


def uncertainty_of(sample: Sample, noise: object, relative_noise: object) -> Uncertainty:
    """The stated noise, checked, together with what the input says of itself."""
    relative = options.fraction("relative_noise", relative_noise)
    if relative and sample.kind == "points":
        raise InputError(
            "relative_noise has no meaning for points. Give their distance from the shape as noise."
        )
    return Uncertainty(
        kind=sample.kind,
        noise=options.length("noise", noise),
        relative_noise=relative,
        rounding=sample.rounding_bound,
        cutoff=sample.cutoff,
    )


def theorem_for(uncertainty: Uncertainty, stated: Mapping[str, object]) -> Theorem | None:
    """The first theorem that uses all that is stated and needs no more. None stands for not stated."""
    given: dict[str, Any] = {name: value for name, value in stated.items() if value is not None}
    for theorem in THEOREMS.values():
        needed = {each.name for each in fields(theorem) if each.default is MISSING}
        if needed <= given.keys() <= {each.name for each in fields(theorem)}:
            return theorem(**vars(uncertainty), **given)
    return None


def is_convex(theorem: Theorem) -> bool:
    """A shape of infinite reach is convex, and so has the Betti numbers of a point whatever its sample."""
    return isinstance(theorem, Reach) and theorem.reach == inf
