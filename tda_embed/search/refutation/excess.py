"""The test lo_ab > hi_aj + hi_jb, restated on the entries so that a screen need form no bounds."""

from math import inf
from typing import NamedTuple

from tda_embed.core.bounds import Uncertainty


class Excess(NamedTuple):
    """A triple is suspect if its excess, shrink·D_ab − D_aj − D_jb, is above the floor.

    As the long side, an infinite entry counts as the cutoff.
    """

    shrink: float
    floor: float
    cutoff: float

    @classmethod
    def of(cls, uncertainty: Uncertainty, tolerance: float) -> "Excess":
        """For a matrix, with lo lessened by the fraction `tolerance`."""
        shrink = (1 - tolerance) * (1 - uncertainty.relative_noise) / (1 + uncertainty.relative_noise)
        return cls(shrink, (2 + shrink) * (uncertainty.noise + uncertainty.rounding), uncertainty.cutoff)

    def unit(self, longest: float) -> float:
        """A length that brings entries up to this one, and the floor and cutoff, into float32's range."""
        return max(longest, self.floor, self.cutoff if self.cutoff < inf else 0.0) or 1.0

    def in_units_of(self, unit: float) -> "Excess":
        return Excess(self.shrink, self.floor / unit, self.cutoff / unit)
