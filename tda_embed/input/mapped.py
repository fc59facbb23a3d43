"""A matrix or a triangle in a memory-mapped file, of which little is ever resident."""

import mmap
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tda_embed.arrays import Integers
from tda_embed.input import checks
from tda_embed.input.precision import Precision
from tda_embed.input.rows import UnreadRows
from tda_embed.input.triangle import Layout, Side

# Each scattered entry can map a megabyte or two around it.
_ENTRIES_BETWEEN_RELEASES = 64


def mapping_behind(array: NDArray[Any]) -> "np.memmap[Any, Any] | None":
    """The memory map of which the array is a view, if it is one."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap) else None


def is_mapped(data: object) -> bool:
    return isinstance(data, MappedRows) or (isinstance(data, np.ndarray) and mapping_behind(data) is not None)


class MappedRows(UnreadRows):
    def __init__(
        self, entries: NDArray[Any], side: Side, precision: Precision, labels: Iterable[object] | None
    ) -> None:
        self._layout = Layout(len(entries), side) if entries.ndim == 1 else None
        self.size = self._layout.size if self._layout else len(entries)
        self.labels = checks.checked_labels(labels, self.size)
        # The matrix is symmetric, so read along whichever axis is contiguous in the file.
        self._entries = np.asarray(
            entries if abs(entries.strides[0]) >= abs(entries.strides[-1]) else entries.T
        )
        self._mapping = mapping_behind(entries)
        self._calibrate(precision)

    def _fetch(self, index: int) -> NDArray[Any]:
        if self._layout:
            return self._part_of_row(index, np.arange(self.size))
        row = np.array(self._entries[index])
        self._release()
        return row

    def _part_of_row(self, index: int, columns: Integers) -> NDArray[Any]:
        if not self._layout:
            return super()._part_of_row(index, columns)
        positions = self._layout.positions(index, columns)
        entries = np.empty(len(columns), self._entries.dtype)
        # Neighbours in the file share their pages, so only a jump counts towards a release.
        jumps = np.flatnonzero(np.abs(np.diff(positions)) > 1)[::_ENTRIES_BETWEEN_RELEASES]
        for start, stop in zip([0, *jumps], [*jumps, len(columns)], strict=True):
            entries[start:stop] = self._entries[positions[start:stop]]
            self._release()
        entries[columns == index] = 0
        return entries

    def _release(self) -> None:
        """Hand the pages back to the system's cache. A copy-on-write map would lose its changes."""
        if self._mapping is not None and self._mapping.mode != "c" and hasattr(mmap, "MADV_DONTNEED"):
            pages: Any = self._mapping.base
            pages.madvise(mmap.MADV_DONTNEED)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Pickle where the entries are, and not the entries."""
        mapping, entries = self._mapping, self._entries
        if mapping is None or mapping.mode == "c" or mapping.filename is None:
            return {**vars(self), "_mapping": None}
        offset = mapping.offset + entries.ctypes.data - mapping.ctypes.data
        view = (entries.shape, entries.dtype, offset, entries.strides)
        return {**vars(self), "_mapping": mapping.filename, "_entries": view}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["_mapping"] is not None:
            shape, dtype, offset, strides = state["_entries"]
            self._mapping = np.memmap(state["_mapping"], mode="r")
            self._entries = np.ndarray(shape, dtype, self._mapping, offset, strides)
