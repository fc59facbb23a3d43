"""The command line as whole processes, beside scripts that call the peers; and the scikit-learn layer."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from sklearn.manifold import MDS

import tda_embed as te
from benchmarks.harness import measure, table
from tda_embed import datasets
from tda_embed.sklearn import IsometricEmbedding

_COMMAND = [sys.executable, "-m", "tda_embed"]
_LOAD = "import sys, numpy; matrices = [numpy.loadtxt(path, delimiter=',') for path in sys.argv[2:]];"
_RIPSER = (
    _LOAD
    + "from ripser import ripser; [ripser(D, 2, float(sys.argv[1]), distance_matrix=True) for D in matrices]"
)
_MDS = _LOAD + "from sklearn.manifold import smacof; smacof(matrices[0], n_components=3, n_init=1)"
# The kernel's own figure for a child's peak includes what its parent held, so a small parent goes between.
_PEAK = (
    "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code not in (0, 3))"
)


def _process(*arguments: object, repeats: int = 3, **variables: str) -> tuple[float, float]:
    """The best seconds, and the peak megabytes."""
    times = []
    for _ in range(repeats):
        started, command = perf_counter(), [sys.executable, "-Sc", _PEAK, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, check=True, env=os.environ | variables)
        times.append(perf_counter() - started)
    return min(times), int(done.stdout) / 1000


def run(large: bool, seed: int) -> None:
    row = table("Command", "Seconds", "Peak MB", "Peer's script", "Seconds", "Peak MB")

    def compare(name: str, ours: list[object], peer: str, script: str, *arguments: object) -> None:
        row(name, *_process(*_COMMAND, *ours), peer, *_process(sys.executable, "-c", script, *arguments))

    compare("--help", ["--help"], "import numpy", "import numpy")
    with TemporaryDirectory() as folder:
        path, saved = Path(folder) / "distances.csv", Path(folder) / "saved.json"
        for name, make, size in (
            ("sphere", datasets.sphere, 100),
            ("RP²", datasets.projective_plane, 600),
            ("torus", datasets.flat_torus, 3000),
        ):
            shape = make(size, random_state=seed)
            np.savetxt(path, shape.distances, "%.9f", ",")
            hypotheses = ["--reach", shape.reach, "--covering-radius", shape.covering_radius]
            ripser = ("ripser at 3δ", _RIPSER, 3 * shape.covering_radius, path)
            compare(f"certify {name}, {size}", ["certify", path, *hypotheses, "--save", saved], *ripser)
            compare("verify it", ["verify", saved, path], *ripser)
            compare("estimate it", ["certify", path], *ripser)
            if size == 600:
                compare(
                    "a batch of 16",
                    ["certify", *[path] * 16, *hypotheses, "--jobs", -1],
                    *ripser,
                    *[path] * 15,
                )
                compare("embed it", ["embed", path], "scikit-learn MDS", _MDS, 0, path)
                report = _process(
                    *_COMMAND, "certify", path, *hypotheses, "--report", Path(folder) / "report.html"
                )
                row("certify it with --report", *report, "", "", "")
                cold = _process(*_COMMAND, "certify", path, *hypotheses, repeats=1, NUMBA_CACHE_DIR=folder)
                row("certify it, compiling first", *cold, "", "", "")

    row = table(
        "Embedding in dimension 3",
        "embed s",
        "IsometricEmbedding s",
        "MB",
        "transform s",
        "scikit-learn MDS s",
    )
    for size in (150, 600):
        distances = datasets.sphere(size, random_state=seed).distances
        direct = measure(partial(te.embed, distances, n_components=3))
        fitted = measure(partial(IsometricEmbedding(n_components=3).fit, distances))
        placed = measure(partial(fitted.result.transform, 1.001 * distances))
        peer = measure(partial(MDS(3, metric="precomputed", n_init=1, init="classical_mds").fit, distances))
        row(f"sphere, {size}", direct.seconds, fitted.seconds, fitted.megabytes, placed.seconds, peer.seconds)
