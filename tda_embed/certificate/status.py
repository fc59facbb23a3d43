"""The four outcomes."""

from enum import StrEnum


class Status(StrEnum):
    """Equal to its own name as a string."""

    CERTIFIED = "certified"
    ESTIMATED = "estimated"
    INCONCLUSIVE = "inconclusive"
    REFUTED = "refuted"

    def __repr__(self) -> str:
        return repr(self.value)
