"""Binary files: NumPy, MATLAB, DIPHA and Ripser. Nothing in them is ever unpickled."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from tda_embed.errors import BudgetError, InputError
from tda_embed.input.files import matlab
from tda_embed.input.numeric import real_array
from tda_embed.runtime.budget import Budget

DIPHA_MAGIC, DIPHA_DISTANCES = 8067171840, 7
LARGEST_LOADED = 5 * 10**8  # bytes; a larger file stays on disk


def read_array(path: Path, format: str, variable: str | None, budget: Budget) -> Any:
    """An array, which is a memory map if the file is large, or a sparse matrix."""
    with blaming_the_file(format):
        if format == "npz":
            return _from_npz(path, variable, budget)
        if format == "mat":
            return _from_matlab(path, variable, budget)
        mapped = {"npy": _map_npy, "dipha": _map_dipha, "binary": _map_ripser}[format](path)
    # A row of a flat triangle is scattered over the whole file, so mapping one is a last resort.
    largest = budget.limit / 2 if mapped.ndim == 1 else min(LARGEST_LOADED, budget.limit / 4)
    if mapped.dtype.kind not in "iuf":
        raise InputError(f"Distances and coordinates must be real numbers, not {mapped.dtype}.")
    if mapped.nbytes > largest:
        return real_array(mapped)
    # Copying from the map would hold its pages too.
    loaded = np.fromfile(path, mapped.dtype, mapped.size, offset=mapped.offset)
    return real_array(loaded.reshape(mapped.shape, order="F" if np.isfortran(mapped) else "C"))


@contextmanager
def blaming_the_file(format: str) -> Iterator[None]:
    """On a damaged file, libraries raise whatever their parsers happen to meet."""
    try:
        yield
    except (InputError, BudgetError):
        raise
    except Exception as error:
        raise InputError(
            f"The file is truncated, damaged or not in the {format} format ({error})."
        ) from error


def _map_npy(path: Path) -> "np.memmap[Any, Any]":
    with path.open("rb") as file:
        _npy_bytes(file)
    mapped: np.memmap[Any, Any] = np.lib.format.open_memmap(path, mode="r")
    return mapped


def _npy_bytes(file: Any) -> int:
    """The size of the array, from its header alone."""
    old = np.lib.format.read_magic(file) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        raise InputError("The array holds pickled objects, which are not safe to load. Save it as floats.")
    return prod(shape) * dtype.itemsize


def _map_dipha(path: Path) -> "np.memmap[Any, Any]":
    magic, content, size = np.fromfile(path, "<i8", 3).tolist()
    if (magic, content) != (DIPHA_MAGIC, DIPHA_DISTANCES):
        raise InputError("The file does not start as a DIPHA distance matrix does.")
    if size <= 0 or path.stat().st_size != 24 + 8 * size**2:
        raise InputError(
            f"The DIPHA header announces {size:,} points, which take {24 + 8 * size**2:,} bytes, and the "
            f"file has {path.stat().st_size:,}. It may be truncated."
        )
    return np.memmap(path, "<f8", "r", 24, (size, size))


def _map_ripser(path: Path) -> "np.memmap[Any, Any]":
    return np.memmap(path, "<f4", "r")


def _from_npz(path: Path, variable: str | None, budget: Budget) -> Any:
    with ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        sparse = variable is None and {"format", "shape", "data"} <= set(names)
        chosen = names if sparse else [_chosen(names, variable)]
        needed = 0
        for name in chosen:
            with archive.open(f"{name}.npy") as member:
                needed += _npy_bytes(member)
    budget.require(needed, f"Unpacking {path.name}", "Save it as .npy, which is read a row at a time")
    if sparse:
        from scipy.sparse import load_npz

        return _checked_sparse(load_npz(path))
    with np.load(path, allow_pickle=False) as arrays:
        return real_array(arrays[chosen[0]])


def _from_matlab(path: Path, variable: str | None, budget: Budget) -> Any:
    shapes = matlab.variables(path)
    arrays = [name for name, shape in shapes.items() if prod(shape) > 1]
    array = matlab.load(
        path, _chosen(arrays if arrays and variable is None else list(shapes), variable), budget
    )
    return real_array(array) if isinstance(array, np.ndarray) else _checked_sparse(array)


def _checked_sparse(matrix: Any) -> Any:
    """scipy's conversions trust the indices."""
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return matrix


def _chosen(names: list[str], variable: str | None) -> str:
    if variable in names or (variable is None and len(names) == 1):
        return variable or names[0]
    if not names:
        raise InputError("The file holds no array of numbers.")
    problem = "several arrays" if variable is None else f"no array called {variable!r}"
    raise InputError(f"The file holds {problem}. Choose with variable=: {', '.join(map(repr, names))}.")
