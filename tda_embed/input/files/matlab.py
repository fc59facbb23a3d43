"""One numeric array of a MATLAB file."""

import struct
import zlib
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

from tda_embed.errors import InputError
from tda_embed.runtime.budget import Budget

_CLASSES = ("double", "single", "int", "uint", "sparse")
# From MathWorks' "MAT-File Format": the types of a data element, and a flag of an array.
_NUMERIC_TYPES, _COMPRESSED, _COMPLEX = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}, 15, 0x800
_HEADER_BYTES, _DENSE_START_BYTES = 128, 2**16


def variables(path: Path) -> dict[str, tuple[int, ...]]:
    """The shape of each numeric array."""
    from scipy.io import matlab, whosmat

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:
            raise InputError("MATLAB's v7.3 format is not read. Save the file with the option -v7.")
        return {name: shape for name, shape, sort in whosmat(file) if sort.startswith(_CLASSES)}


def load(path: Path, name: str, budget: Budget) -> Any:
    from scipy.io import loadmat, matlab, whosmat

    with path.open("rb") as file:
        listed = whosmat(file)
        place = [each[0] for each in listed].index(name)
        _, shape, sort = listed[place]
        needed = 16 * (shape[-1] if sort == "sparse" else prod(shape))
        if matlab.matfile_version(file)[0] == 1:
            needed += 4 * _checked_size(file, place, sort, budget)
        budget.require(needed, f"Unpacking {path.name}", "Save it as .npy")
        return loadmat(file, variable_names=[name])[name]


def _checked_size(file: BinaryIO, place: int, sort: str, budget: Budget) -> int:
    """The bytes of a sparse variable, or 0. scipy crashes on a damaged type code, so those are checked."""
    file.seek(_HEADER_BYTES - 2)
    tag = struct.Struct("<II" if file.read(2) == b"IM" else ">II")
    for _ in range(place):
        file.seek(tag.unpack(file.read(8))[1], 1)
    most = int(min(max(budget.limit / 4, 1), 2**32)) if sort == "sparse" else _DENSE_START_BYTES
    kind, size = tag.unpack(file.read(8))
    content = file.read(min(size, most))
    if kind == _COMPRESSED:
        content = zlib.decompressobj().decompress(content, most)[8:]
    if not sort.startswith(_CLASSES) or tag.unpack_from(content, 8)[0] & _COMPLEX:
        raise InputError("Distances and coordinates must be real numbers.")
    at, total = 16, 0
    # The dimensions and the name come first. A sparse matrix has two arrays of indices before its values.
    for element in range(5 if sort == "sparse" else 3):
        kind, size = tag.unpack_from(content, at)
        kind, size = (kind & 0xFFFF, 0) if kind >> 16 else (kind, size)  # a short one shares its tag's bytes
        if element > 1 and kind not in _NUMERIC_TYPES:
            raise ValueError(f"{kind} is no type of number")
        at, total = at + 8 + size + -size % 8, total + size
        budget.require(total * (4 if sort == "sparse" else 1), "Unpacking the array", "Save it as .npy")
    return total if sort == "sparse" else 0
