"""The ways in which a matrix or a cloud can reach `certify`: files of each format, and containers."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse
from scipy.spatial.distance import squareform

import tda_embed as te
from tda_embed.arrays import Floats

# A writer takes the path, the array, and the style in which to print a number.
Writer = Callable[[Path, Floats, str], Any]


def _rows(
    array: Floats, style: str, part: Callable[[int], slice] = lambda row: slice(None)
) -> list[list[str]]:
    return [[style % value for value in row[part(index)]] for index, row in enumerate(array.tolist())]


def _text(rows: list[list[str]], separator: str = ",") -> str:
    return "".join(separator.join(row) + "\n" for row in rows)


def _named(rows: list[list[str]], pattern: str = "S{}") -> list[list[str]]:
    return [[pattern.format(index + 1), *row] for index, row in enumerate(rows)]


def _labelled(matrix: Floats, pattern: str) -> pd.DataFrame:
    names = [pattern.format(index) for index in range(len(matrix))]
    return pd.DataFrame(matrix, names, names)


def _pairs(matrix: Floats, style: str, pattern: str) -> str:
    pairs = zip(*np.tril_indices(len(matrix), -1), strict=True)
    return _text([[pattern.format(i), pattern.format(j), style % matrix[i, j]] for i, j in pairs], " ")


def _table(points: Floats) -> pd.DataFrame:
    return pd.DataFrame(points, columns=[f"PC{axis + 1}" for axis in range(points.shape[1])])


_ARRAYS: dict[str, Writer] = {
    "a.csv": lambda path, a, style: np.savetxt(path, a, style, ","),
    "a.txt.gz": lambda path, a, style: path.write_bytes(
        gzip.compress(_text(_rows(a, style), " ").encode(), mtime=0)
    ),
    "a.npy": lambda path, a, style: np.save(path, a),
    "fortran.npy": lambda path, a, style: np.save(path, np.asfortranarray(a)),
    "a.npz": lambda path, a, style: np.savez_compressed(path, a),
    "a.mat": lambda path, a, style: io.savemat(path, {"A": a}),
    "numbered.csv": lambda path, a, style: pd.DataFrame(a).to_csv(path, float_format=style),
}
MATRIX_FILES: dict[str, Writer] = _ARRAYS | {
    "excel.csv": lambda path, m, style: _labelled(m, "é {}").to_csv(
        path, sep=";", decimal=",", float_format=style, encoding="cp1252", lineterminator="\r\n"
    ),
    "qiime.tsv": lambda path, m, style: _labelled(m, "10317.{:09}").to_csv(
        path, sep="\t", float_format=style
    ),
    "quoted.csv": lambda path, m, style: _labelled(m, 'a, "{}"').to_csv(path, float_format=style),
    "blank.csv": lambda path, m, style: _labelled(np.where(np.eye(len(m)), np.nan, m), "S{}").to_csv(
        path, float_format=style
    ),
    "a.lower_distance_matrix": lambda path, m, style: path.write_text(_text(_rows(m, style, slice))),
    "diagonal.csv": lambda path, m, style: path.write_text(
        _text(_rows(m, style, lambda row: slice(row + 1)))
    ),
    "upper.txt": lambda path, m, style: path.write_text(
        _text(_rows(m, style, lambda row: slice(row + 1, None)), "\t")
    ),
    "a.phy": lambda path, m, style: path.write_text(f"{len(m)}\n" + _text(_named(_rows(m, style)), " ")),
    "strict.phy": lambda path, m, style: path.write_text(
        f"{len(m)}\n" + _text(_named(_rows(m, style, slice), "Strain {:<3}"), " ")
    ),
    "mothur.dist": lambda path, m, style: path.write_text(_pairs(m, style, "S{}")),
    "a.sparse": lambda path, m, style: path.write_text(_pairs(m, style, "{}")),
    "a.binary": lambda path, m, style: m[np.tril_indices(len(m), -1)].astype("<f4").tofile(path),
    "a.dipha": lambda path, m, style: path.write_bytes(
        np.array([8067171840, 7, len(m)], "<i8").tobytes() + m.astype("<f8").tobytes()
    ),
}
POINT_FILES: dict[str, Writer] = _ARRAYS | {
    "ids.csv": lambda path, p, style: _table(p).reset_index().to_csv(path, float_format=style),
    "classes.txt": lambda path, p, style: (
        _table(p).assign(kind="é").to_csv(path, sep="\t", float_format=style, index=False, encoding="utf-16")
    ),
    "r.txt": lambda path, p, style: _table(p).to_csv(path, sep=" ", float_format=style, index_label=False),
    "a.off": lambda path, p, style: path.write_text(
        f"nOFF\n{p.shape[1]} {len(p)} 0 0\n" + _text(_rows(p, style), " ")
    ),
}


def _mapped(path: Path, array: Floats, mode: Any = "r") -> Any:
    np.save(path, array)
    return np.load(path, mmap_mode=mode)


def _edited_map(path: Path, array: Floats) -> Any:
    mapped = _mapped(path, np.zeros_like(array), "c")
    mapped[:] = array
    return mapped


def _replaced_map(path: Path, array: Floats) -> Any:
    mapped = _mapped(path, array)
    np.save(other := path.with_name("other.npy"), np.zeros_like(array))
    other.replace(path)
    return mapped


# Each takes a path for a file of its own, and the array.
_CONTAINERS: dict[str, Callable[[Path, Floats], Any]] = {
    "array": lambda path, a: a,
    "frame": lambda path, a: pd.DataFrame(a),
    "map": _mapped,
    "transposed map": lambda path, a: _mapped(path, a.T.copy()).T,
    "reversed map": lambda path, a: _mapped(path, a[::-1, ::-1].copy())[::-1, ::-1],
    "edited map": _edited_map,
    "replaced map": _replaced_map,
    "frame on a map": lambda path, a: pd.DataFrame(_edited_map(path, a), copy=False),
}
MATRIX_CONTAINERS = _CONTAINERS | {
    "condensed": lambda path, m: squareform(m, checks=False),
    "shuffled frame": lambda path, m: _labelled(m, "S{}").iloc[:, ::-1],
    "function on a map": lambda path, m: te.row_distances(_edited_map(path, m).__getitem__, len(m)),
    "sparse": lambda path, m: te.graph_distances(
        sparse.coo_array((m.ravel(), np.indices(m.shape).reshape(2, -1))), "beyond"
    ),
}
POINT_CONTAINERS = _CONTAINERS | {
    "Points on a map": lambda path, p: te.Points(_edited_map(path, p)),
    "frame with ids": lambda path, p: _table(p).assign(sample_id=7 * np.arange(len(p)), kind="a"),
}
