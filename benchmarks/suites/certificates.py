"""From a matrix to certified Betti numbers, beside Rips persistence at a threshold of 3δ."""

from functools import partial

from ripser import ripser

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
        "ripser n_perm s",
        "Estimate s",
    )
    for size in (600, 1900, 6000):
        for name, make in SHAPES.items():
            shape = make(size, random_state=seed)
            distances, hypotheses = (
                shape.distances,
                {"reach": shape.reach, "covering_radius": shape.covering_radius},
            )
            ours = measure(partial(te.certify, distances, **hypotheses), repeats=5)
            assert ours.result.betti == shape.betti, ours.result
            estimator = measure(partial(CertifiedCohomology(**hypotheses).fit_transform, [distances]))
            peers = [
                measure(call).seconds for call in rips_peers(distances, 3 * shape.covering_radius).values()
            ]
            # The floor: ripser is handed the landmark count and the radius that the certificate found.
            found = {"n_perm": len(ours.result.landmarks), "thresh": 2 * ours.result.rungs[1].sigma}
            floor = measure(partial(ripser, distances, maxdim=2, distance_matrix=True, **found))
            estimate = measure(partial(te.certify, distances), repeats=1)
            times = (ours.seconds, ours.megabytes, estimator.seconds, *peers)
            row(f"{name}, {size}", *times, min(peers) / ours.seconds, floor.seconds, estimate.seconds)
