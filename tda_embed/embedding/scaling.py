"""Classical scaling: the leading eigenvectors of −½·J·D²·J, with J the centring matrix."""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.graphs import completed

LARGEST_EXACT = 300
KRYLOV_STEPS = 4
ROWS_PER_BLOCK = 256


def classical_scaling(distances: Floats, dimension: int | None = None) -> Floats:
    """Coordinates along at most `dimension` axes of positive variance, the widest first."""
    distances = completed(distances)
    size = len(distances)
    if dimension is None or size <= max(LARGEST_EXACT, 2 * KRYLOV_STEPS * (dimension + 8)):
        gram = -0.5 * distances**2
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        values, vectors = np.linalg.eigh(gram)
    else:
        values, vectors = _leading_eigenpairs(distances, dimension + 8)
    kept = np.flatnonzero(values > 1e-14 * size * values[-1])[::-1][:dimension]
    if not len(kept):
        return np.zeros((size, 1))
    return np.ascontiguousarray(vectors[:, kept] * np.sqrt(values[kept]))


def _leading_eigenpairs(distances: Floats, width: int) -> tuple[Floats, Floats]:
    """Ritz pairs on a block Krylov space. D² is formed a few rows at a time."""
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
