"""What an estimate rests on."""

from dataclasses import dataclass
from typing import Literal

from tda_embed.arrays import Integers

_NOUNS = ("gap between pieces", "loop", "void")


@dataclass(frozen=True)
class Feature:
    """One bar of a barcode, with the evidence for it.

    Attributes:
        degree: 0 for a gap between two pieces, 1 for a loop, 2 for a void.
        p_value: The chance of so strong a bar, in any view and degree, in a sample of a shape with no hole.
        accepted: Whether it is counted in the first candidate.
        radii: Where the bar starts and ends.
        bridges_gap: It closes up only across a gap that sampling does not explain.
        view: The way of looking at the data that found it.
    """

    degree: int
    p_value: float
    accepted: bool
    radii: tuple[float, float]
    bridges_gap: bool
    view: str

    @property
    def noun(self) -> str:
        return _NOUNS[self.degree] if self.degree < len(_NOUNS) else f"hole of degree {self.degree}"

    def __str__(self) -> str:
        # The tail of the null is extrapolated, so smaller values would claim too much.
        chance = "p < 1e-06" if self.p_value < 1e-6 else f"p = {self.p_value:.2g}"
        return f"{self.noun} ({chance})"


@dataclass(frozen=True)
class Candidate:
    """Betti numbers, and the radii between which that many bars of one view stay alive."""

    betti: tuple[int, ...]
    radii: tuple[float, float]
    view: str = "spacing"

    def __str__(self) -> str:
        return f"{self.betti} from radius {self.radii[0]:.3g} to {self.radii[1]:.3g}"


@dataclass(frozen=True, eq=False)
class Estimate:
    """The evidence for an answer, where there were not both hypotheses.

    Attributes:
        candidates: The reading that was chosen or, if the result is inconclusive, those that compete.
        features: The strongest first, with the best of those that were not accepted.
        resolution: In the input's units: a hole or gap of smaller radius could be missed.
        steps: What was done to the data, in plain words.
        chosen_by: "user" after `accept`.
        reach: With `covering_radius`, hypotheses under which `certify` proves the same Betti numbers.
            Both are None if none were found. Nothing says that they are true.
        outliers: Input indices of the points that were set aside.
        remarks: What else the user should know.
    """

    candidates: tuple[Candidate, ...]
    features: tuple[Feature, ...]
    resolution: float
    steps: tuple[str, ...]
    chosen_by: Literal["evidence", "user"]
    reach: float | None
    covering_radius: float | None
    outliers: Integers
    remarks: tuple[str, ...]

    @property
    def radii(self) -> tuple[float, float]:
        """The range of the first candidate."""
        return self.candidates[0].radii
