"""The entries for a kernel to read: in place if the sample is a square matrix, and else in a copy."""

from typing import TypeGuard

import numpy as np

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.input import Sample
from tda_embed.input.sources.matrices import Matrix


def is_square(sample: Sample) -> TypeGuard[Matrix]:
    return isinstance(sample, Matrix)


def all_entries(sample: Sample) -> Floats:
    """What `among` gives for all points, but read-only and perhaps in float32."""
    if is_square(sample) and not sample.discrepancy:
        return sample.stored
    return read_only(sample.among(np.arange(sample.size)))


def rows_of(sample: Sample, indices: Integers) -> tuple[Floats, Integers]:
    """A matrix, and where in it these points' rows are. An entry that should be 0 may be a little off."""
    if is_square(sample):
        return sample.stored, np.array(indices)
    distinct, places = np.unique(indices, return_inverse=True)
    rows = np.empty((len(distinct), sample.size))
    for place, index in enumerate(distinct.tolist()):
        rows[place] = sample.row(index)
    return read_only(rows), places
