"""The entries for a kernel to read: in place if the sample is a square matrix, and else in a copy."""

from typing import NamedTuple, TypeGuard

import numpy as np

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.input import Sample
from tda_embed.input.sources.matrices import Matrix


class StoredRows(NamedTuple):
    """The row of the k-th point is `matrix[places[k]]`."""

    matrix: Floats
    places: Integers


def is_square(sample: Sample) -> TypeGuard[Matrix]:
    return isinstance(sample, Matrix)


def all_entries(sample: Sample) -> Floats:
    """What `among` gives for all points, but read-only and perhaps in float32."""
    if is_square(sample) and not sample.discrepancy:
        return sample.stored
    return read_only(sample.among(np.arange(sample.size)))


def rows_of(sample: Sample, indices: Integers) -> StoredRows:
    """An entry that should be 0 may be a little off, by no more than the sample's rounding."""
    if is_square(sample):
        return StoredRows(sample.stored, np.array(indices))
    matrix = np.empty((len(indices), sample.size))
    for place, index in enumerate(indices.tolist()):
        matrix[place] = sample.row(index)
    return StoredRows(read_only(matrix), np.arange(len(indices)))
