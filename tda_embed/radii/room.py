"""The memory that the check takes: a dozen numbers for every two landmarks."""

from tda_embed.runtime.budget import Budget

_BYTES_PER_ENTRY = 100


def require_room(
    budget: Budget, landmarks: float, advice: str = "Use fewer landmarks or a denser sample"
) -> None:
    budget.require(_BYTES_PER_ENTRY * landmarks**2, f"Checking {landmarks:.0f} landmarks", advice)


def most_landmarks(budget: Budget) -> int:
    return int(min(max(budget.limit / _BYTES_PER_ENTRY, 1), 1e18) ** 0.5)
