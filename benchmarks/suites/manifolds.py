"""Certificates in the top degree for shapes beyond surfaces. No peer finishes any but the smallest."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import tda_embed as te
from benchmarks.harness import measure, table
from tda_embed import datasets

S3, S4, S5 = (partial(datasets.sphere, dimension=k) for k in (3, 4, 5))
T3, T4 = (partial(datasets.flat_torus, dimension=k) for k in (3, 4))
CASES = [
    ("S⁴", S4, 20_000, "points"),
    ("SO(3)", datasets.projective_space, 10_000, "points"),
    ("T³", T3, 30_000, "points"),
    ("RP³", datasets.projective_space, 6000, "geodesic"),
    ("S⁴", S4, 6000, "geodesic"),
]
LARGE_CASES = [
    ("S² × S²", partial(datasets.product, [datasets.sphere] * 2), 100_000, "points"),
    ("S¹ × S³", partial(datasets.product, [datasets.circle, S3]), 100_000, "points"),
    ("CP²", datasets.complex_projective_plane, 100_000, "points"),
    ("S⁵", S5, 100_000, "points"),
    ("T⁴", T4, 1_000_000, "points"),
]


def run(large: bool, seed: int) -> None:
    row = table(
        "Shape",
        "Input",
        "δ/α",
        "Landmarks",
        "Simplices",
        "certify s",
        "MB",
        "Ring s",
        "verify s",
        "Cup ranks",
    )
    for name, make, size, kind in CASES + LARGE_CASES * large:
        shape = make(size, random_state=seed)
        data = shape.points if kind == "points" else shape.distances
        stated = {"reach": shape.reach, "covering_radius": shape.covering_radius, "kind": kind}
        found = measure(
            partial(te.certify, data, max_degree=shape.dimension, **stated), repeats=2, patience=20
        )
        result = found.result
        assert (result.status, result.betti) == ("certified", shape.betti), result
        counts = len(result.landmarks), f"{sum(result.complex.estimated_sizes):.2g}"
        rest = _ring_and_verification(result, data) if size < 10**6 else ("", "", "")
        source = f"{size:,} points" if kind == "points" else f"Matrix of {size:,}"
        row(name, source, shape.covering_radius / shape.reach, *counts, found.seconds, found.megabytes, *rest)


def _ring_and_verification(result: te.Certificate, data: object) -> tuple[float, float, str]:
    def cup_ranks() -> str:
        ring, top = result.ring, result.max_degree
        ranks = {(p, q): ring.cup_rank(p, q) for p in range(1, top) for q in range(p, top - p + 1)}
        return ", ".join(f"{degrees}: {rank}" for degrees, rank in ranks.items() if rank)

    ring = measure(cup_ranks, repeats=1)
    with TemporaryDirectory() as folder:
        result.save(path := Path(folder) / "saved.json")
        verified = measure(partial(te.verify, path, data), repeats=1)
    assert verified.result.ok, verified.result
    return ring.seconds, verified.seconds, ring.result
