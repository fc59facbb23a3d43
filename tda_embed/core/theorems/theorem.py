"""The protocol of a theorem: its hypotheses, its check, and the name under which it is saved."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from math import inf
from typing import Any, ClassVar, Self

import numpy as np

from tda_embed.core.bounds import Uncertainty, up
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.errors import InputError
from tda_embed.figures import exactly

# Lengths get squared. Between these limits that neither overflows nor vanishes.
LEAST_LENGTH, GREATEST_LENGTH = 1e-130, 1e130


@dataclass(frozen=True)
class Rung:
    """The complex at radius σ holds the shape's own complex at σ″, and lies in its complex at σ′."""

    sigma_double_prime: float
    sigma: float
    sigma_prime: float


Rungs = tuple[Rung, Rung]


def at_least(inequality: str, left: float, right: float) -> str | None:
    return None if left >= right else f"{inequality} fails ({left:.4g} against {right:.4g})"


def below(inequality: str, left: float, right: float) -> str | None:
    return None if left < right else f"{inequality} fails ({left:.4g} against {right:.4g})"


@dataclass(frozen=True, kw_only=True)
class Theorem(Uncertainty, ABC):
    """If the hypotheses are true and `check` passes, the bars alive from σ₁ to σ₂ are the shape's cohomology.

    The fields are the hypotheses. They are keywords of `certify`, and are saved under their own names.

    Attributes:
        name: What a saved file calls the theorem.
        scale_name: The field that bounds the size of the shape's features from below.
        scale_symbol: Its letter in formulas.
        covering_radius: δ: every point of the shape is this close to a sample.
    """

    name: ClassVar[str]
    scale_name: ClassVar[str]
    scale_symbol: ClassVar[str]

    covering_radius: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.covering_radius >= 0 and (0 < self.scale < GREATEST_LENGTH or self.scale == inf)):
            raise InputError(f"{self.scale_name} and covering_radius must be lengths of a usable size.")

    @abstractmethod
    def check(self, pairs: Pairs, delta: float, rungs: Rungs) -> str | None:
        """The first inequality that fails, for landmarks that cover the shape within `delta`. A NaN fails."""

    @abstractmethod
    def least_rungs(self, pairs: Pairs, delta: float) -> Rungs:
        """The radii that are likeliest to pass. They are a proposal, and need no trust."""

    def objection(self, size: int) -> str | None:
        """Why the hypotheses cannot be claimed of a sample of this size, whatever its entries."""
        return None

    def landmark_radius(self, farthest: float | None) -> float:
        """δ + η + r, for landmarks whose largest entry to another point is `farthest`."""
        r = 0.0 if farthest is None else float(self.bounds(np.array(farthest)).upper)
        return up(self.covering_radius + self.displacement + r)

    @property
    def scale(self) -> float:
        """No radius of a certificate reaches this."""
        return float(getattr(self, self.scale_name))

    def restated(self, scale: float, covering_radius: float) -> Self:
        """The same theorem with these two numbers stated outright."""
        changes: dict[str, Any] = {self.scale_name: scale, "covering_radius": covering_radius}
        return replace(self, **changes)

    @property
    def probability(self) -> tuple[float, str] | None:
        """If a hypothesis holds only with some probability: that, and the kind of sample that it is for."""
        return None

    def __str__(self) -> str:
        scale = f"{self.scale_name.replace('_', ' ')} ≥ {exactly(self.scale)}"
        radius = f"covering radius ≤ {exactly(self.covering_radius)}"
        own = [each.name for each in fields(self)[len(fields(Theorem)) :] if each.repr]
        further = [f"{name} = {getattr(self, name)}" for name in own if name != self.scale_name]
        return ", ".join([scale, radius, *further, super().__str__()])
