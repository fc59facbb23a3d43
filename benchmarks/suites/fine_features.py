"""Estimates of dense surfaces with narrow necks and small handles, beside those from 2,200 landmarks."""

from collections import Counter
from functools import partial

import numpy as np

import tda_embed as te
from benchmarks.fine import FAMILIES
from benchmarks.harness import measure, table


def run(large: bool, seed: int) -> None:
    row = table(
        "Surface",
        "Points",
        "Cases",
        "Right",
        "Inconclusive",
        "Other",
        "Median s",
        "Right from 2,200 landmarks",
    )
    for name, (draw, size, betti) in FAMILIES.items():
        clouds = [draw(np.random.default_rng([seed, case]), size) for case in range(10 if large else 2)]
        found = [measure(partial(te.certify, points, kind="points"), repeats=1) for points in clouds]
        counts = Counter(each.result.betti for each in found)
        right, unsure = counts.pop(betti, 0), counts.pop(None, 0)
        others = ", ".join(f"{count} × {other}" for other, count in counts.items()) or 0
        coarse = sum(te.certify(points, kind="points", landmarks=2200).betti == betti for points in clouds)
        seconds = float(np.median([each.seconds for each in found]))
        row(name, len(clouds[0]), len(clouds), right, unsure, others, seconds, coarse)
