"""Classical scaling: the leading eigenvectors of −½·J·D²·J, with J the centring matrix."""

import numpy as np
from scipy.linalg import eigh

from tda_embed.arrays import Floats
from tda_embed.embedding.geometry.connectivity import completed

LARGEST_DENSE = 300  # points: the dense eigensolver is exact, but its cost is cubic
KRYLOV_STEPS = 4  # each is a pass over the matrix, and brings the axes closer to the exact ones
EXTRA_VECTORS = 8  # in each block, so that the last wanted axes converge about as fast as the first
ROUNDING_EIGENVALUE = 1e-15  # of the greatest, for each point: a smaller one is rounding error
ROWS_PER_BLOCK = 256  # of D², which is never formed whole


def classical_scaling(distances: Floats, dimension: int | None = None) -> Floats:
    """Coordinates along at most `dimension` axes of positive variance, the widest first."""
    distances = completed(distances)
    if dimension is not None:
        width = dimension + EXTRA_VECTORS
        # A Krylov space that fills half of the whole space saves little.
        if len(distances) > max(LARGEST_DENSE, 2 * KRYLOV_STEPS * width):
            return _scaled(*_leading_eigenpairs(distances, width), dimension)
    return coordinates(centred(-0.5 * distances**2), dimension)


def centred(gram: Floats) -> Floats:
    """J·gram·J, in place."""
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    return gram


def coordinates(gram: Floats, dimension: int | None = None) -> Floats:
    """Points whose Gram matrix is the nearest to the given one, in at most `dimension` dimensions."""
    size = len(gram)
    if dimension is not None and dimension < size:
        values, vectors = eigh(gram, subset_by_index=(size - dimension, size - 1), check_finite=False)
        if len(values) == dimension:  # LAPACK may lose a cluster of equal eigenvalues that the cut divides
            return _scaled(values, vectors, dimension)
    return _scaled(*np.linalg.eigh(gram), dimension)


def _scaled(values: Floats, vectors: Floats, dimension: int | None) -> Floats:
    kept = np.flatnonzero(values > ROUNDING_EIGENVALUE * len(vectors) * abs(values[-1]))[::-1][:dimension]
    if not len(kept):
        return np.zeros((len(vectors), 1))
    return np.ascontiguousarray(vectors[:, kept] * np.sqrt(values[kept]))


def _leading_eigenpairs(distances: Floats, width: int) -> tuple[Floats, Floats]:
    """Ritz pairs on a block Krylov space.

    scipy's `eigsh` misses repeated eigenvalues unless it runs to full precision, which slows a solve of
    10,000 points by about 15%. Its `lobpcg` breaks down on some matrices of low rank.
    """
    size = len(distances)
    block = np.random.default_rng(0).standard_normal((size, width))
    basis, images = np.full((size, 1), size**-0.5), np.zeros((size, 1))
    for _ in range(KRYLOV_STEPS):
        block = np.linalg.qr(np.hstack([basis, block]))[0][:, -width:]
        basis = np.hstack([basis, block])
        starts = range(0, size, ROWS_PER_BLOCK)
        block = -0.5 * np.vstack([distances[start : start + ROWS_PER_BLOCK] ** 2 @ block for start in starts])
        block -= block.mean(axis=0)
        images = np.hstack([images, block])
    values, vectors = np.linalg.eigh(basis.T @ images)
    return values, basis @ vectors


def principal_axes(points: Floats) -> Floats:
    """The same points, centred and turned so that the widest axis comes first."""
    points = points - points.mean(axis=0)
    return np.asarray(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1])
