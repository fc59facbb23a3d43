"""Choosing how to hold an array of distances."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.mapped import MappedRows, mapping_behind
from tda_embed.input.matrix import Matrix
from tda_embed.input.precision import Precision
from tda_embed.input.triangle import Side, Triangle


def stored_distances(
    array: NDArray[Any], precision: Precision, labels: Iterable[object] | None = None, side: Side = "upper"
) -> Distances:
    """From a square array, or from a flat one that holds the triangle on that `side`."""
    if array.size == 0:
        raise InputError("The input has no points.")
    if array.ndim > 2 or array.shape[0] != array.shape[-1]:
        raise InputError(
            f"A distance matrix is square, and this array is {' × '.join(map(str, array.shape))}. "
            'If its rows are coordinates, pass kind="points".'
        )
    if mapping_behind(array) is not None:
        return MappedRows(array, side, precision, labels)
    return Triangle(array, side, precision, labels) if array.ndim == 1 else Matrix(array, precision, labels)
