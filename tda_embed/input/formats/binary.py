"""Binary files: NumPy, MATLAB, DIPHA and Ripser. Nothing in them is ever unpickled."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from tda_embed.errors import BudgetError, InputError
from tda_embed.input.sources.containers import real_array
from tda_embed.runtime.budget import Budget

ADVICE = "Save it as .npy, which is read a row at a time"
DIPHA_MAGIC, _DIPHA_DISTANCES = 8067171840, 7
_LARGEST_LOADED = 5 * 10**8  # bytes; a larger file stays on disk
_MATLAB_CLASSES = ("double", "single", "int", "uint", "sparse")
# From MathWorks' "MAT-File Format": the types of a data element, and a flag of an array.
_NUMERIC_TYPES, _COMPRESSED, _COMPLEX = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}, 15, 0x800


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


def read_array(path: Path, format: str, variable: str | None) -> Any:
    """An array, which is a memory map if the file is large, or a sparse matrix."""
    with path.open("rb") as file, blaming_the_file(format):
        if format in ("npz", "mat"):
            array = _from_npz(file, variable) if format == "npz" else _from_matlab(file, variable)
            if hasattr(array, "check_format"):  # scipy's conversions trust the indices
                array.check_format()
            return real_array(array) if isinstance(array, np.ndarray) else array
        mapped = _mapped(path, file, format)
    if mapped.dtype.kind not in "iuf":
        raise InputError(f"Distances and coordinates must be real numbers, not {mapped.dtype}.")
    # A row of a flat triangle is scattered over the whole file, so mapping one is a last resort.
    limit = Budget.of().limit
    if mapped.nbytes > (limit / 2 if mapped.ndim == 1 else min(_LARGEST_LOADED, limit / 4)):
        return mapped
    loaded = np.fromfile(path, mapped.dtype, mapped.size, offset=mapped.offset)  # a copy would hold the pages
    return real_array(loaded.reshape(mapped.shape, order="F" if np.isfortran(mapped) else "C"))


def _mapped(path: Path, file: IO[bytes], format: str) -> Any:
    if format == "binary":
        return np.memmap(path, "<f4", "r")
    if format == "npy":
        _npy_bytes(file)
        return np.load(path, mmap_mode="r")
    magic, content, size = struct.unpack("<3q", file.read(24))
    if (magic, content) != (DIPHA_MAGIC, _DIPHA_DISTANCES) or path.stat().st_size != 24 + 8 * size**2:
        raise ValueError(f"its header must announce a distance matrix that fills it, and has {size:,} points")
    return np.memmap(path, "<f8", "r", 24, (size, size))


def _npy_bytes(file: IO[bytes]) -> int:
    """The size of the array, from its header alone."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError("The array holds pickled objects, which are not safe to load. Save it as floats.")
    return prod(shape) * dtype.itemsize


def _from_npz(file: IO[bytes], variable: str | None) -> Any:
    with ZipFile(file) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        sparse = variable is None and {"format", "shape", "data"} <= set(names)
        chosen = names if sparse else [_chosen(names, variable)]
        needed = sum(_npy_bytes(archive.open(f"{name}.npy")) for name in chosen)
        Budget.of().require(needed, "Unpacking the array", ADVICE)
        if not sparse:
            return npy.read_array(archive.open(f"{chosen[0]}.npy"))
    from scipy.sparse import load_npz

    file.seek(0)
    return load_npz(file)


def _from_matlab(file: IO[bytes], variable: str | None) -> Any:
    from scipy.io import loadmat, matlab, whosmat

    if (version := matlab.matfile_version(file)[0]) == 2:
        raise InputError("MATLAB's v7.3 format is not read. Save the file with the option -v7.")
    listed = whosmat(file)
    shapes = {name: shape for name, shape, sort in listed if sort.startswith(_MATLAB_CLASSES)}
    arrays = [name for name, shape in shapes.items() if prod(shape) > 1 or variable]
    name = _chosen(arrays or list(shapes), variable)
    place = [each[0] for each in listed].index(name)
    _, shape, sort = listed[place]
    Budget.of().require(16 * (shape[-1] if sort == "sparse" else prod(shape)), "Unpacking the array", ADVICE)
    if version == 1:
        _check_elements(file, place, sort)
    return loadmat(file, variable_names=[name])[name]


def _check_elements(file: IO[bytes], place: int, sort: str) -> None:
    """Of one MATLAB variable: scipy crashes on a damaged type code, and trusts the sizes."""
    file.seek(126)  # the header ends with the order of bytes
    tag, budget = struct.Struct("<II" if file.read(2) == b"IM" else ">II"), Budget.of()
    for _ in range(place):
        file.seek(tag.unpack(file.read(8))[1], 1)
    most = int(np.clip(budget.limit / 4, 1, 2**32)) if sort == "sparse" else 2**16
    kind, size = tag.unpack(file.read(8))
    content, at = file.read(min(size, most)), 16
    content = zlib.decompressobj().decompress(content, most)[8:] if kind == _COMPRESSED else content
    if not sort.startswith(_MATLAB_CLASSES) or tag.unpack_from(content, 8)[0] & _COMPLEX:
        raise InputError("Distances and coordinates must be real numbers.")
    # The dimensions and the name come first. A sparse matrix has two arrays of indices before its values.
    for element in range(5 if sort == "sparse" else 3):
        kind, size = tag.unpack_from(content, at)
        kind, size = (kind & 0xFFFF, 0) if kind >> 16 else (kind, size)  # a short one shares its tag's bytes
        if element > 1 and kind not in _NUMERIC_TYPES:
            raise ValueError(f"{kind} is no type of number")
        at += 8 + size + -size % 8
        budget.require(at * (4 if sort == "sparse" else 1), "Unpacking the array", ADVICE)


def _chosen(names: list[str], variable: str | None) -> str:
    if variable in names or (variable is None and len(names) == 1):
        return variable or names[0]
    if not names:
        raise InputError("The file holds no array of numbers.")
    problem = "several arrays" if variable is None else f"no array called {variable!r}"
    raise InputError(f"The file holds {problem}. Choose with variable=: {', '.join(map(repr, names))}.")
