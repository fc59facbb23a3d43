"""What the rest of the package proposes, and a saved file holds. None of it is taken on trust."""

from dataclasses import astuple, dataclass, replace
from typing import Literal, get_args

from tda_embed import options
from tda_embed.arrays import Floats, Integers
from tda_embed.core.theorems.theorem import Rung, Rungs, Theorem

Model = Literal["cech", "rips"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Claim:
    """That this theorem's check passes with these radii, on the complex of these landmarks.

    Attributes:
        theorem: With its hypotheses, which are assumed and not proved.
        landmarks: Indices into the input.
        coordinates: One row per landmark, or None to build the complex on the input's own distances.
        field: A prime, or 0 for the reals.
        variants: Triples of another scale, covering radius and rungs, to decide on the same landmarks.
    """

    theorem: Theorem
    rungs: Rungs
    landmarks: Integers
    coordinates: Floats | None
    filtration: Model
    max_degree: int
    field: int
    variants: tuple[tuple[float, float, Rungs], ...] = ()

    def well_formed(self, size: int) -> "Claim":
        """A copy in float64 that the proposer cannot change. Raises `InputError` if a part is malformed."""
        landmarks = options.indices(self.landmarks, size)
        first, second = (Rung(*map(float, astuple(rung))) for rung in self.rungs)
        return replace(
            self,
            rungs=(first, second),
            landmarks=landmarks,
            coordinates=options.coordinates(self.coordinates, len(landmarks)),
            filtration=options.choice("filtration", self.filtration, get_args(Model)),
            max_degree=options.degree(self.max_degree),
            field=options.characteristic(self.field),
        )
