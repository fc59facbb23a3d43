"""Rips persistence by the peers, each called the quickest way that we know. Missing ones are left out."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from tda_embed.arrays import Floats


def rips_peers(distances: Floats, threshold: float, degree: int = 2) -> dict[str, Callable[[], Any]]:
    from ripser import ripser

    peers = {"ripser": lambda: ripser(distances, maxdim=degree, thresh=threshold, distance_matrix=True)}
    if find_spec("gudhi"):
        from gudhi.sklearn import RipsPersistence

        engine = RipsPersistence(
            list(range(degree + 1)), threshold, "full distance matrix", homology_coeff_field=2
        )
        peers["gudhi"] = lambda: engine.fit_transform([distances])
    if find_spec("gph"):
        from gph import ripser_parallel

        options = {"maxdim": degree, "thresh": threshold, "metric": "precomputed", "n_threads": 2}
        peers["giotto-ph"] = lambda: ripser_parallel(distances, collapse_edges=degree > 1, **options)
    if find_spec("redzed_tda"):
        from redzed_tda import rips

        peers["redzed-tda"] = lambda: rips(distances, degree, threshold)
    return peers
