"""From a matrix to certified Betti numbers, beside Rips persistence at a threshold of 3δ."""

from functools import partial

import tda_embed as te
from benchmarks.harness import measure, table
from benchmarks.peers import rips_peers
from tda_embed import datasets
from tda_embed.sklearn import CertifiedCohomology

SHAPES = {"sphere": datasets.sphere, "torus": datasets.flat_torus, "RP²": datasets.projective_plane}


def run(large: bool, seed: int) -> None:
    warm = datasets.sphere(2100)
    te.certify(warm.distances, reach=1, covering_radius=0.3)
    names = list(rips_peers(warm.distances, 0))
    row = table(
        "Input",
        "certify s",
        "MB",
        "scikit-learn s",
        *(f"{n} s" for n in names),
        "Lead",
    )
    for size in (200, 600, 1500, 1900, 6000):
        for name, make in SHAPES.items():
            shape = make(size, random_state=seed)
            distances, hypotheses = (
                shape.distances,
                {"reach": shape.reach, "covering_radius": shape.covering_radius},
            )
            ours = measure(partial(te.certify, distances, **hypotheses), repeats=9)
            if ours.result.status == "inconclusive":  # the sample is too sparse for any certificate
                row(f"{name}, {size}", "inconclusive")
                continue
            assert ours.result.betti == shape.betti, ours.result
            estimator = measure(partial(CertifiedCohomology(**hypotheses).fit_transform, [distances]))
            peers = [
                measure(call, repeats=9, patience=0.3).seconds
                for call in rips_peers(distances, 3 * shape.covering_radius).values()
            ]
            times = (ours.seconds, ours.megabytes, estimator.seconds, *peers)
            row(f"{name}, {size}", *times, min(peers) / ours.seconds)
