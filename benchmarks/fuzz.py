"""Damaged files for the readers: `python -m benchmarks.fuzz --minutes 10`.

Only `InputError` or `BudgetError` may come out, with no warning, and within the budget.
"""

import argparse
import gzip
import io
import warnings
from collections import Counter
from functools import cache, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import numpy as np
from scipy import io as matlab
from scipy import sparse

import tda_embed as te
from benchmarks.harness import measure
from benchmarks.routes import MATRIX_FILES, POINT_FILES
from tda_embed.input import DISTANCE_FORMATS, POINT_FORMATS

BUDGET = 100e6
_PIECES = [
    *(bytes([code]) for code in b",;\t |\n\r\"'#.-+e09\0\x1f\x81\xff"),
    *b"inf nan NA 1e999 1e-999 1e308 -0 99999999999 OFF nOFF id".split(),
    *b"\xef\xbb\xbf \xff\xfe \xc3\xa9 \xd9\xa3".split(),
]
_OPTIONS: dict[str, list[Any]] = {
    "header": [True, False],
    "label_column": [True, False],
    "decimal": [".", ","],
    "rounding": [0, 0.1],
}


@cache
def _originals() -> list[tuple[str, bytes, bool]]:
    """Each sound file's name and content, and whether it holds points."""
    files = []
    with TemporaryDirectory() as folder:
        for size in (1, 2, 3, 9):
            shape = te.datasets.circle(size)
            for writers, array in ((MATRIX_FILES, shape.distances), (POINT_FILES, shape.points)):
                for name, write in writers.items():
                    write(path := Path(folder) / name, array, "%.4g")
                    files.append((name, path.read_bytes(), writers is POINT_FILES))
    graph = sparse.csr_array(te.datasets.circle(9).distances)
    for name, write in (("a.npz", sparse.save_npz), ("a.mat", lambda to, g: matlab.savemat(to, {"D": g}))):
        write(buffer := io.BytesIO(), graph)
        files.append((name, buffer.getvalue(), False))
    return files


def _damaged(content: bytes, rng: np.random.Generator) -> bytes:
    start, stop = sorted(rng.integers(len(content) + 1, size=2))
    piece, lines = _PIECES[rng.integers(len(_PIECES))], content.splitlines(keepends=True) or [b""]
    match rng.integers(9):
        case 0:
            return content[:start] + content[stop:]
        case 1:
            return content[:start]
        case 2:
            return content[:start] + piece + content[start:]
        case 3:
            return content[:start] + piece + content[start + 1 :]
        case 4:
            return content[:start] + rng.bytes(1) + content[start + 1 :]
        case 5:
            return content.replace(content[start : start + 1] or b",", piece)
        case 6:
            return b"".join(
                lines[place] for place in rng.integers(len(lines), size=rng.integers(1, 2 * len(lines)))
            )
        case 7:
            return content[:start] + content[start:stop] * 2 + content[stop:]
        case _:  # now and then a very long stretch, to press on the budget
            stretch = piece if rng.random() < 0.5 else content[start:stop][:200]
            return (
                content[:start]
                + stretch * int(10 ** (7.3 * rng.random() ** 8) // (len(stretch) or 1))
                + content[start:]
            )


def outcome(seed: int, folder: Path) -> tuple[str, float]:
    """What came of one damaged file, and the rise of the peak memory in MB. Any other error is raised."""
    rng = np.random.default_rng(seed)
    name, content, holds_points = _originals()[rng.integers(len(_originals()))]
    for _ in range(rng.integers(1, 4)):
        content = _damaged(content, rng) if len(content) < 10**5 else content
    if rng.random() < 0.05:
        name, content = f"{name}.gz", gzip.compress(content, 1)
    (path := folder / name).write_bytes(content)
    points = holds_points != (rng.random() < 0.15)
    choices = _OPTIONS | (
        {"format": [*POINT_FORMATS], "columns": [[0], [1, 0], ["x", "y"], [2, 7]]}
        if points
        else {"format": [*DISTANCE_FORMATS], "absent": ["path", "beyond"]}
    )
    options = {key: some[rng.integers(len(some))] for key, some in choices.items() if rng.random() < 0.12}
    read = partial(te.read_points if points else te.read_distances, path, max_memory=BUDGET, **options)

    def attempt() -> str:
        try:
            with warnings.catch_warnings(action="error"):
                sample = read()
                usable = sample.rounding >= 0 and sample.row(0).min() >= 0
        except (te.InputError, te.BudgetError) as error:
            return type(error).__name__
        if not usable:
            raise AssertionError("The reader returned negative or missing distances.")
        return "read"

    if len(content) < 10**4 and seed % 20:  # measuring takes longer than reading
        return attempt(), 0.0
    timing = measure(attempt, repeats=1)
    return timing.result, timing.megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0, help="the first of consecutive seeds")
    options, outcomes, peak = parser.parse_args(), Counter[str](), 0.0
    with TemporaryDirectory() as folder:
        for name, content, holds_points in _originals()[-60:-2]:  # load the libraries and the kernels
            (path := Path(folder) / name).write_bytes(content)
            te.certify_many([path], kind="points" if holds_points else None)
        end = monotonic() + 60 * options.minutes
        for seed in count(options.seed):
            try:
                result, megabytes = outcome(seed, Path(folder))
            except Exception as error:
                result, megabytes = "other error", 0
                print(f"seed {seed}: {error!r}"[:200], flush=True)
            if megabytes > BUDGET / 1e6:
                print(f"seed {seed}: {megabytes:.0f} MB", flush=True)
            outcomes[result] += 1
            peak = max(peak, megabytes)
            if monotonic() > end:
                break
    print(dict(outcomes), f"greatest rise in memory: {peak:.0f} MB of {BUDGET / 1e6:.0f}")


if __name__ == "__main__":
    main()
