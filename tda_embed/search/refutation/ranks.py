"""Under true hypotheses all passing checks give the same ranks. So much finer landmarks are checked too."""

from dataclasses import dataclass
from math import inf

from tda_embed.core import Verdict
from tda_embed.hypotheses import is_convex
from tda_embed.input import Sample


@dataclass(frozen=True)
class Ranks:
    """What one passing check gave."""

    betti: tuple[int, ...]
    landmarks: int
    radii: tuple[float, float]

    def __str__(self) -> str:
        plural = "s" if self.landmarks > 1 else ""
        return f"{self.betti} on {self.landmarks} landmark{plural} at radius {self.radii[0]:.3g}"


@dataclass(frozen=True)
class Disagreement:
    """Two passing checks with different ranks. `scale` names the hypothesis that may be too high."""

    first: Ranks
    second: Ranks
    scale: str

    def explain(self, sample: Sample) -> str:
        return (
            f"Two checks that both pass give {self.first} and {self.second}, "
            f"so the {self.scale} is set too high, or the covering radius or the noise too low."
        )


def disagreement(verdict: Verdict, finer: Verdict | None) -> Disagreement | None:
    verdicts = [verdict] if finer is None else [verdict, finer, *finer.variants]
    found = []
    for each in verdicts:
        if each.betti is not None:
            first, second = each.claim.rungs
            found.append(Ranks(each.betti, len(each.claim.landmarks), (first.sigma, second.sigma)))
    if is_convex(theorem := verdict.claim.theorem):
        found.append(Ranks((1,) + (0,) * verdict.claim.max_degree, 1, (inf, inf)))
    others = [each for each in found if each.betti != found[0].betti]
    return Disagreement(found[0], others[0], theorem.scale_name) if others else None
