"""How often `certify` without hypotheses is right, inconclusive and wrong, on generated data."""

from collections import Counter, defaultdict
from time import perf_counter

import numpy as np

import tda_embed as te
from benchmarks.harness import table
from benchmarks.messy import FAMILIES, FLAWS, cases, sparse_cases


def run(large: bool, seed: int) -> None:
    count = len(FAMILIES) * len(FLAWS) * (6 if large else 1)
    outcomes, seconds = defaultdict(Counter), defaultdict(list)
    for case in (*cases(count, seed), *sparse_cases(count // 3, seed)):
        started = perf_counter()
        betti = te.certify(case.points, kind="points", progress=False).betti
        outcome = "inconclusive" if betti is None else "right" if betti == case.family.betti else "wrong"
        for group in [case.flaw, *["all four"] * (case.flaw in FLAWS)]:
            outcomes[group][outcome] += 1
            seconds[group].append(perf_counter() - started)
        if outcome == "wrong":
            print(f"wrong: {case.family.name}, {case.flaw}, {len(case.points)} points, {betti}")
    row = table("Data", "Cases", "Right", "Inconclusive", "Wrong", "Median s", "Longest s")
    for group in (*FLAWS, "all four", "sparse"):
        counts = [outcomes[group][outcome] for outcome in ("right", "inconclusive", "wrong")]
        row(group, sum(counts), *counts, float(np.median(seconds[group])), max(seconds[group]))
