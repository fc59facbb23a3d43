"""Reading text beside pyarrow and pandas, validating a matrix, and rows of a memory map."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import measure, table
from tda_embed.input import as_sample, read_distances, read_points


def run(large: bool, seed: int) -> None:
    random = np.random.default_rng(seed)
    with TemporaryDirectory() as folder:
        _text(random, Path(folder) / "data.csv", 3 if large else 1)
        _arrays(random, Path(folder) / "data.npy", 15_000 if large else 6_000)


def _matrix(random: np.random.Generator, size: int) -> np.ndarray:
    points = random.normal(size=(size, 3))
    return cdist(points, points)


def _text(random: np.random.Generator, path: Path, factor: int) -> None:
    import pandas as pd
    import pyarrow
    from pyarrow import csv

    def by_pyarrow() -> np.ndarray:
        columns = csv.read_csv(path, csv.ReadOptions(autogenerate_column_names=True)).columns
        return np.column_stack([column.to_numpy() for column in columns])

    row = table(
        "File",
        "Printed as",
        "tda_embed (ms)",
        "pyarrow (ms)",
        "pandas (ms)",
        "Against pyarrow",
        "Against pandas",
        "Peak (MB)",
    )
    for read, array in (
        (read_distances, _matrix(random, 600 * factor)),
        (read_distances, _matrix(random, 1500 * factor)),
        (read_points, random.normal(size=(250_000 * factor**2, 4))),
    ):
        for style in ("%.17g", "%.6g"):
            np.savetxt(path, array, style, ",")
            read(path)
            ours = measure(partial(read, path), repeats=5)
            peers = [
                measure(by_pyarrow, repeats=5).seconds,
                measure(lambda: pd.read_csv(path, header=None).to_numpy(), repeats=5).seconds,
            ]
            times = [1000 * seconds for seconds in (ours.seconds, *peers)]
            leads = [seconds / ours.seconds for seconds in peers]
            pyarrow.default_memory_pool().release_unused()  # or what the peer left would hide the rise
            peak = measure(partial(read, path), repeats=1).megabytes
            row("{:,} × {:,}".format(*array.shape), style, *times, *leads, peak)


def _arrays(random: np.random.Generator, path: Path, size: int) -> None:
    row = table(f"{size:,} points", "Validation (ms)", "One row (µs)", "Peak (MB)")
    matrix = _matrix(random, size)
    np.save(path, matrix)
    for name, build in {
        "float64": lambda: matrix,
        "float64, Fortran order": lambda: matrix.T,
        "float32": lambda: matrix.astype(np.float32),
        "condensed": lambda: np.concatenate([entries[index + 1 :] for index, entries in enumerate(matrix)]),
        "memory map": lambda: np.load(path, mmap_mode="r"),
    }.items():
        data = build()
        sample = as_sample(data)
        validation = measure(partial(as_sample, data), repeats=5)
        indices = random.integers(size, size=1000).tolist()
        rows = measure(lambda sample=sample, indices=indices: [len(sample.row(index)) for index in indices])
        row(name, 1000 * validation.seconds, 1000 * rows.seconds, max(validation.megabytes, rows.megabytes))
