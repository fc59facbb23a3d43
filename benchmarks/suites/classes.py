"""What the ring, loops, angles and the rest cost beside the certificate, and angles beside DREiMac."""

import warnings
from copy import deepcopy
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

import tda_embed as te
from benchmarks.harness import Timing, measure, table
from benchmarks.outcomes import correlation
from benchmarks.suites.certificates import SHAPES
from tda_embed import datasets
from tda_embed.arrays import Floats

FEATURES = {
    "Cocycles": lambda certificate: [certificate.cocycles(degree) for degree in range(3)],
    "Ring": lambda certificate: certificate.ring.cup_rank(1, 1),
    "Cycles": lambda certificate: [certificate.cycles(degree) for degree in (1, 2)],
    "Name": lambda certificate: certificate.name(2),
    "Reals": lambda certificate: certificate.over(0),
    "Torsion at 2": lambda certificate: certificate.torsion([2]),
    "Angles": lambda certificate: certificate.circular_coordinates(),
    "SimplexTree": lambda certificate: certificate.to_simplex_tree(),
    "networkx": lambda certificate: certificate.to_networkx(),
}


def _afresh(feature: Any, certificate: te.Certificate) -> Timing:
    """Each run has its own copy, since a certificate remembers its ranks over each field."""
    shared = {id(certificate.sample): certificate.sample}
    copies = [deepcopy(certificate, dict(shared)) for _ in range(3)]
    return measure(lambda: feature(copies.pop()), repeats=len(copies))


def _dreimac(distances: Floats, landmarks: int, classes: int) -> Floats:
    from dreimac import ToroidalCoords

    found = ToroidalCoords(distances, landmarks, distance_matrix=True)
    return np.transpose(found.get_coordinates(cocycle_idxs=list(range(classes)), standard_range=False))


def run(large: bool, seed: int) -> None:
    warnings.filterwarnings("ignore", message=".*torsion")
    row = table("Time as a multiple of certify", "certify s", *FEATURES)
    for name, make in SHAPES.items():
        for size in (600, 4000):
            shape = make(size, random_state=seed)
            made = measure(
                partial(te.certify, shape.distances, reach=shape.reach, covering_radius=shape.covering_radius)
            )
            times = [_afresh(feature, made.result).seconds for feature in FEATURES.values()]
            row(f"{name}, {size}", made.seconds, *(round(seconds / made.seconds, 2) for seconds in times))
    if not find_spec("dreimac"):
        return
    row = table(
        "Angles", "Landmarks", "Ours s", "With certify s", "DREiMac s", "Lead", "Our correlation", "DREiMac's"
    )
    for size in (400, 1600, 6400):
        shape = datasets.flat_torus(size, "even" if size < 5000 else "random", seed)
        made = measure(partial(te.certify, shape.distances, reach=1, covering_radius=shape.covering_radius))
        count, ours = len(made.result.landmarks), _afresh(FEATURES["Angles"], made.result)
        theirs = measure(partial(_dreimac, shape.distances, count, 2), patience=30)
        scores = (correlation(each.result, shape.parameters) for each in (ours, theirs))
        times = (ours.seconds, ours.seconds + made.seconds, theirs.seconds)
        row(f"torus, {size}", count, *times, theirs.seconds / ours.seconds, *scores)
