"""From whatever holds numbers to an array of them."""

from collections.abc import Sequence, Sized
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tda_embed.arrays import Floats, read_only
from tda_embed.errors import InputError
from tda_embed.runtime.budget import Budget

_ALWAYS_FITS = 10**5
_HINTS = {"obsm": ', such as adata.obsm["X_pca"]', "toarray": ", as from toarray(), in place of sparse data"}


def require_array_like(data: object) -> None:
    """numpy indexes an unknown container cell by cell, which may take hours. Refuse it first."""
    count, item = 1, data
    for _ in range(3):
        if isinstance(item, Sequence) and not isinstance(item, str | bytes | memoryview) and len(item):
            count, item = count * len(item), item[0]
    known = isinstance(item, Sequence) or hasattr(item, "__array__") or hasattr(item, "__array_interface__")
    if hasattr(item, "__getitem__") and not known:
        hint = next((text for name, text in _HINTS.items() if hasattr(item, name)), "")
        raise InputError(f"The type {type(item).__name__} is not read. Pass an array or a DataFrame{hint}.")
    if not isinstance(data, np.ndarray) and isinstance(shape := getattr(item, "shape", ()), tuple):
        count *= prod(length for length in shape if isinstance(length, int))
    if count > _ALWAYS_FITS:
        Budget.of().require(8 * count, f"An array from this {type(data).__name__}", "Pass a memory map")


def real_array(data: object) -> NDArray[Any]:
    """An array of integers or floats, not copied if it is one already. What is missing becomes NaN."""
    require_array_like(data)
    try:
        array = np.asarray(data)
        if array.ndim and array.dtype.kind in "OUS":
            array = _from_objects(array)
    except (ValueError, TypeError, RuntimeError, OverflowError) as error:
        reason = _uneven_rows(data) or error
        raise InputError(f"The {type(data).__name__} is not an array of numbers: {reason}") from error
    if array.ndim == 0:
        raise InputError(f"Expected distances or coordinates, not a single {type(data).__name__}.")
    if array.dtype.kind not in "iuf":
        raise InputError(f"Distances and coordinates must be real numbers, not {array.dtype}.")
    if isinstance(data, np.ma.MaskedArray) and np.any(data.mask):
        return np.where(data.mask, np.nan, array)
    return array


def _uneven_rows(data: object) -> str | None:
    rows = data if isinstance(data, list | tuple) else []
    lengths = [len(row) if isinstance(row, Sized) and getattr(row, "shape", 1) != () else 1 for row in rows]
    index = next((index for index, length in enumerate(lengths) if length != lengths[0]), None)
    if index is None:
        return None
    return (
        f"row 0 has {lengths[0]} entries and row {index} has {lengths[index]}. Pass a square matrix, or one "
        "flat vector in the order of scipy's pdist."
    )


def _from_objects(array: NDArray[Any]) -> NDArray[Any]:
    # Text is refused even where it would convert, because its digits decide the rounding.
    for position, value in np.ndenumerate(array):
        if value is not None and (isinstance(value, str | bytes) or not hasattr(value, "__float__")):
            raise TypeError(f"the entry at {position} is not a number: {str(value)[:40]!r}.")
    narrowed = np.array(array.tolist())
    return narrowed.astype(np.float64) if narrowed.dtype.kind in "OUS" else narrowed


def native_floats(array: NDArray[Any], dtype: DTypeLike) -> Floats:
    """A read-only C-contiguous array, as kernels want it."""
    if array.dtype != dtype or not array.flags.c_contiguous:
        work = f"A contiguous {np.dtype(dtype)} copy of the input"
        Budget.of().require(array.size * np.dtype(dtype).itemsize, work, "Pass an array of that type")
    return read_only(np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"]))
