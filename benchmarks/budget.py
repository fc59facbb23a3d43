"""The real peak memory of each entry, workers included, against its budget: `python -m benchmarks.budget`.

Each case runs in a process of its own, after the libraries and kernels have loaded. Linux only.
"""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import numpy as np
import psutil
from scipy import sparse

import tda_embed as te
from benchmarks.harness import measure, table
from tda_embed import datasets
from tda_embed.arrays import Floats
from tda_embed.sklearn import CertifiedCohomology, IsometricEmbedding

BUDGETS = (30, 60, 100, 200, 500, 1000)


def circles(count: int) -> Floats:
    """Separate unit circles of 20 points, which cover them within 0.16."""
    ring = datasets.circle(20, "even").points
    return np.vstack([ring + 5 * np.array(divmod(index, 25)) for index in range(count)])


def _saved(path: Path, array: Floats) -> Path:
    np.save(path, array) if path.suffix == ".npy" else np.savetxt(path, array, "%.6g", ",")
    return path


def _spheres() -> list[Floats]:
    return [datasets.sphere(200, random_state=seed).distances for seed in range(40)]


def _certify(data: Any, budget: float, delta: float = 0.2, **options: Any) -> te.Certificate:
    return te.certify(data, reach=1, covering_radius=delta, max_memory=budget, **options)


# For each: how to make the input in a folder, and the call that is measured.
CASES: dict[str, tuple[Callable[[Path], Any], Callable[[Any, float], Any]]] = {
    "certify": (lambda _: datasets.flat_torus(600).distances, lambda data, b: _certify(data, b, 0.55)),
    "every triangle": (lambda _: datasets.sphere(1900).distances, _certify),
    "many landmarks": (lambda _: datasets.sphere(3000).distances, lambda d, b: _certify(d, b, landmarks=900)),
    "estimate": (lambda _: datasets.flat_torus(3000).distances, lambda d, b: te.certify(d, max_memory=b)),
    "text matrix": (lambda to: _saved(to / "a.csv", datasets.sphere(1500).distances), _certify),
    "text points": (
        lambda to: _saved(to / "a.csv", datasets.flat_torus(400_000).points),
        lambda path, b: _certify(path, b, kind="points"),
    ),
    "npy": (lambda to: _saved(to / "a.npy", datasets.sphere(3000).distances), _certify),
    "sparse graph": (
        lambda _: sparse.csr_array((matrix := datasets.sphere(2000).distances) * (matrix < 0.8)),
        lambda graph, b: te.graph_distances(graph, "beyond", max_memory=b),
    ),
    "neighbour graph": (
        lambda _: datasets.sphere(15_000).points,
        lambda points, b: _certify(te.neighbour_geodesics(points, max_memory=b), b, relative_noise=0.1),
    ),
    "Rips": (
        lambda _: datasets.circle(1000).distances,
        lambda data, b: te.persistence(data, max_degree=1, field=3, max_memory=b),
    ),
    "Čech": (
        lambda _: np.random.default_rng(0).normal(size=(400, 40)),  # no alpha complex is smaller here
        lambda data, b: te.persistence(data, kind="points", max_degree=1, max_memory=b),
    ),
    "loops": (lambda _: circles(450), lambda data, b: _certify(data, b, 0.16, kind="points").cycles(1)),
    "angles": (
        lambda _: circles(300),
        lambda data, b: _certify(data, b, 0.16, kind="points").circular_coordinates(),
    ),
    "batch": (
        lambda _: _spheres(),
        lambda data, b: CertifiedCohomology(1, 0.5, n_jobs=2, max_memory=b).fit(data),
    ),
    "embedding": (
        lambda _: datasets.sphere(1500).points,
        lambda data, b: IsometricEmbedding(metric="euclidean", max_memory=b).fit(data).transform(data),
    ),
}


def peak(case: str, megabytes: float) -> tuple[float, bool]:
    """The rise of the peak in MB, and whether the call finished and was not refused."""
    command = [sys.executable, "-m", "benchmarks.budget", case, str(megabytes)]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, check=True, text=True
    )
    rise, finished = done.stdout.split()
    return float(rise), finished == "True"


def _measure_here(case: str, megabytes: float) -> None:
    torus = te.certify(datasets.flat_torus(400, "even").distances, reach=1, covering_radius=0.23)
    torus.cycles(1), torus.circular_coordinates(), te.persistence(datasets.sphere(60).distances)
    te.certify(te.neighbour_geodesics(points := datasets.circle(60).points)), te.embed(points, kind="points")
    te.read_distances(Path(__file__).parents[1] / "examples" / "torus.csv")
    make, call = CASES[case]
    workers, over = [0.0], Event()

    def watch() -> None:
        while not over.wait(0.02):
            with suppress(psutil.Error):
                workers.append(
                    sum(child.memory_info().rss for child in psutil.Process().children(True)) / 1e6
                )

    def attempt() -> bool:
        with suppress(te.BudgetError):
            return call(data, 1e6 * megabytes) is not None
        return False

    with TemporaryDirectory() as folder:
        data = make(Path(folder))
        Thread(target=watch, daemon=True).start()
        timing = measure(attempt, repeats=1)
        over.set()
    print(timing.megabytes + max(workers), timing.result)


def main() -> None:
    row = table("Peak MB, in brackets if refused", *(f"{budget} MB" for budget in BUDGETS))
    for case in CASES:
        found = [peak(case, budget) for budget in BUDGETS]
        row(case, *(f"{rise:.0f}" if finished else f"({rise:.0f})" for rise, finished in found))


if __name__ == "__main__":
    _measure_here(sys.argv[1], float(sys.argv[2])) if sys.argv[1:] else main()
