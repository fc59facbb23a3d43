"""What an estimate rests on."""

from dataclasses import dataclass

from tda_embed.arrays import Integers


@dataclass(frozen=True)
class Candidate:
    """Betti numbers, and the radii between which that many bars stay alive."""

    betti: tuple[int, ...]
    radii: tuple[float, float]

    def __str__(self) -> str:
        return f"{self.betti} from radius {self.radii[0]:.3g} to {self.radii[1]:.3g}"


@dataclass(frozen=True, eq=False)
class Estimate:
    """The reading of a barcode, where there were not both hypotheses.

    Attributes:
        candidates: The reading that was chosen or, if the result is inconclusive, those that compete.
        reach: With `covering_radius`, hypotheses under which `certify` proves the same Betti numbers.
            Both are None if none were found. Nothing says that they are true.
        outliers: Input indices of the points that were set aside.
        remarks: What else the user should know.
    """

    candidates: tuple[Candidate, ...]
    reach: float | None
    covering_radius: float | None
    outliers: Integers
    remarks: tuple[str, ...]

    @property
    def radii(self) -> tuple[float, float]:
        """The range of the first candidate."""
        return self.candidates[0].radii
