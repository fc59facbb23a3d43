"""How often `certify` without hypotheses is right on untidy shapes in few dimensions."""

from benchmarks.messy import FAMILIES, FLAWS, case, sparse_case
from benchmarks.outcomes import Trial, tabulate


def _trial(number: int, seed: int, sparse: bool) -> Trial:
    drawn = (sparse_case if sparse else case)(number, seed)
    return (drawn.flaw,) if sparse else (drawn.flaw, "all four"), drawn.points, drawn.family.radii


def run(large: bool, seed: int) -> None:
    count = len(FAMILIES) * len(FLAWS) * (6 if large else 1)
    ample, sparse = ((n, seed, False) for n in range(count)), ((n, seed, True) for n in range(count // 3))
    tabulate("Data", _trial, [*ample, *sparse])
