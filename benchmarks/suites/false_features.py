"""How often `certify` without hypotheses finds a feature in a shape that has none."""

from benchmarks.filled import drawn
from benchmarks.outcomes import Trial, tabulate


def _trial(number: int, seed: int) -> Trial:
    family, points = drawn(number, seed)
    return (family, "all"), points, ((), (), ())


def run(large: bool, seed: int) -> None:
    tabulate("No hole", _trial, [(number, seed) for number in range(1000 if large else 80)])
