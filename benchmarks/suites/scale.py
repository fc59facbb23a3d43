"""Time and memory as the input grows tenfold: point clouds, and matrices mapped from disk."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import tda_embed as te
from benchmarks.harness import measure, table
from tda_embed import datasets


def run(large: bool, seed: int) -> None:
    row = table("Input", "Input MB", "Seconds", "Peak MB beyond the input", "Landmarks", "Result")

    def timed(name: str, megabytes: float, data: object, **options: object) -> None:
        found = measure(partial(te.certify, data, **options), repeats=2)
        row(
            name,
            round(megabytes),
            found.seconds,
            found.megabytes,
            len(found.result.landmarks),
            f"{found.result.status} {found.result.betti}",
        )

    te.certify(datasets.sphere(2100).points, kind="points")
    for size in (10**5, 10**6, *[10**7] * large):
        points = datasets.flat_torus(size, random_state=seed).points
        timed(
            f"{size:,} points of a torus",
            points.nbytes / 1e6,
            points,
            kind="points",
            reach=1,
            covering_radius=0.06,
        )
        if size <= 10**6:
            timed("The same, without hypotheses", points.nbytes / 1e6, points, kind="points")
    for size in (3000, 9500, *[30_000] * large):
        shape = datasets.flat_torus(size, random_state=seed)
        with TemporaryDirectory() as folder:
            with (path := Path(folder) / "torus.npy").open("wb") as file:
                np.lib.format.write_array_header_1_0(
                    file, {"descr": "<f8", "fortran_order": False, "shape": (size, size)}
                )
                for start in range(0, size, 100):
                    file.write(shape.distances_from(slice(start, start + 100)).astype("<f8").tobytes())
            hypotheses = {"reach": 1, "covering_radius": shape.covering_radius}
            timed(
                f"Mapped matrix of {size:,} points",
                8 * size**2 / 1e6,
                np.load(path, mmap_mode="r"),
                **hypotheses,
            )
