"""Bases of integer lattices, for turning classes over the reals into angles that wind once."""

import numpy as np

from tda_embed.arrays import Floats, Integers


def in_lattice_basis(vectors: Integers) -> Integers:
    """The coordinates of integer rows of full rank in a basis of the lattice that they generate."""
    generators, remaining = np.unique(vectors[vectors.any(axis=1)], axis=0), vectors.copy()
    coordinates = np.zeros_like(vectors)
    for column in range(vectors.shape[1]):
        while True:  # Euclid's algorithm on this column, until one generator is left in it
            active = np.flatnonzero(generators[:, column])
            least = active[np.abs(generators[active, column]).argmin()]
            basis = generators[least].copy()
            generators -= (generators[:, column] // basis[column])[:, None] * basis
            if not generators[:, column].any():
                break
            generators[least] = basis
        coordinates[:, column] = remaining[:, column] // basis[column]
        remaining -= coordinates[:, column, None] * basis
    return coordinates


def reducing_change(gram: Floats) -> Integers:
    """A unimodular matrix whose rows are short and nearly orthogonal (Lenstra, Lenstra and Lovász)."""
    change, current = np.eye(len(gram), dtype=np.int64), 1
    while current < len(gram):
        factor = np.linalg.cholesky(change @ gram @ change.T)
        for earlier in range(current - 1, -1, -1):
            multiple = round(factor[current, earlier] / factor[earlier, earlier])
            change[current] -= multiple * change[earlier]
            factor[current] -= multiple * factor[earlier]
        if np.hypot(*factor[current, current - 1 : current + 1]) < 0.995 * factor[current - 1, current - 1]:
            change[[current - 1, current]] = change[[current, current - 1]]
            current = max(current - 1, 1)
        else:
            current += 1
    return change
