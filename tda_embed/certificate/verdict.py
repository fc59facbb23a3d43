"""What is concluded over one field."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from tda_embed.certificate.refutation import Witness
from tda_embed.certificate.refutation.ranks import Margins
from tda_embed.cohomology import Persistence


class Status(StrEnum):
    """Equal to its own name as a string."""

    CERTIFIED = "certified"
    ESTIMATED = "estimated"
    INCONCLUSIVE = "inconclusive"
    REFUTED = "refuted"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Verdict:
    """The part of a certificate that depends on the field."""

    status: Status
    reason: str
    persistence: Persistence
    betti: tuple[int, ...] | None = None
    witness: Witness | None = None
    margins: Margins | None = None


class Evidence(Protocol):
    """Everything that was worked out before the field mattered."""

    def verdict(self, field: int) -> Verdict: ...
