"""Circle-valued coordinates from the degree-1 classes.

1. Cocycles come from exact reduction over the rationals, so they are integer cocycles with no lifting.
2. They are changed to a basis of the integer lattice, so that no angle winds twice where once would do.
3. Least squares makes each harmonic, and lattice reduction picks the basis of least energy.
4. A certificate has few landmarks, so the angles are carried to more and made harmonic again.
5. Each point takes a weighted circular mean of the angles of the landmarks near it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import pi

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.classes.basis import Classes
from tda_embed.classes.lattice import in_lattice_basis, reducing_change
from tda_embed.classes.skeleton import Skeleton
from tda_embed.input import Sample
from tda_embed.runtime.progress import task
from tda_embed.search.landmarks import FarthestPoints

_FINE_LANDMARKS = 200


@dataclass(frozen=True, eq=False)
class FinerLandmarks:
    """More landmarks, which begin with the first ones.

    Attributes:
        entries: Their dissimilarities, as the complex measures them.
        cover: How far a point may be from them.
    """

    indices: Integers
    entries: Floats
    cover: float


@dataclass(frozen=True, eq=False)
class AngleMap:
    """Angles on some landmarks, from which any point takes its own within `radius`."""

    landmarks: Integers
    angles: Floats
    radius: float

    @classmethod
    def of(
        cls, classes: Classes, sample: Sample, landmarks: Integers, cover: float, finer: FinerLandmarks | None
    ) -> "AngleMap":
        """For classes over the reals, on landmarks that cover the shape within `cover`."""
        count = len(classes.cocycles(1))
        if not count:
            return cls(landmarks[:0], np.zeros((0, 0)), 0.0)
        needed = classes.complex.nbytes + 26 * count * (sample.size + 2 * len(landmarks))
        classes.complex.graph.budget.require(
            needed, f"{count:,} angles for {sample.size:,} points", "Use fewer points"
        )
        angles, radius = _landmark_angles(classes), 1.6 * cover
        if finer is None and len(landmarks) < min(_FINE_LANDMARKS, sample.size):
            order = FarthestPoints(sample, landmarks)
            indices = order.take(_FINE_LANDMARKS)
            finer = FinerLandmarks(indices, sample.among(indices), order.radius(len(indices)) or 0.0)
        if finer is None:
            return cls(landmarks, angles, radius)
        angles = _spread(angles, finer.entries[: len(landmarks)], len(finer.indices), radius)
        return cls(finer.indices, _smoothed(angles, finer.entries, 2.4 * cover), 1.8 * finer.cover)

    def at(self, distances_from: Callable[[int], Floats], size: int) -> Floats:
        """Angles in [0, 2π) for `size` points, given the distances to them from a point of the sample."""
        if not len(self.landmarks):
            return np.zeros((size, 0))
        return _spread(self.angles, map(distances_from, self.landmarks.tolist()), size, self.radius)


def _landmark_angles(classes: Classes) -> Floats:
    """Each is 0 outside its own component."""
    _require_closed(classes)
    angles, done = np.zeros((classes.complex.graph.size, len(classes.cocycles(1)))), 0
    for skeleton in Skeleton.pieces(classes):
        own = _harmonic_angles(skeleton)
        angles[skeleton.vertices, done : done + own.shape[1]] = own
        done += own.shape[1]
    return angles


def _harmonic_angles(skeleton: Skeleton) -> Floats:
    cocycles = in_lattice_basis(skeleton.periods(skeleton.forest()))
    weights = skeleton.lengths.max() / skeleton.lengths  # on a bare loop these give arc length exactly
    turns = _potential(skeleton.size, skeleton.edges, weights, cocycles.astype(float))
    harmonic = cocycles + turns[skeleton.edges[:, 1]] - turns[skeleton.edges[:, 0]]
    return np.asarray(2 * pi * turns @ reducing_change(harmonic.T @ (weights[:, None] * harmonic)).T)


def _smoothed(angles: Floats, entries: Floats, radius: float) -> Floats:
    """Harmonic for a kernel that is divided by the density, so that the spacing of the points drops out."""
    kernel = _bump(entries, radius)
    edges, density = np.argwhere(np.triu(kernel > 0, 1)), kernel.sum(axis=1)
    u, v = edges.T
    steps = (angles[v] - angles[u] + pi) % (2 * pi) - pi
    return angles + _potential(len(angles), edges, kernel[u, v] / (density[u] * density[v]), steps)


def _potential(size: int, edges: Integers, weights: Floats, cochains: Floats) -> Floats:
    """The f that makes Σ w·(c(u, v) + f(v) − f(u))² least, for each column c."""
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import splu

    roots = np.sqrt(weights / weights.max(initial=0))
    entries = (np.outer(roots, [-1, 1]).ravel(), edges.ravel(), 2 * np.arange(len(edges) + 1))
    coboundary = csr_array(entries, shape=(len(edges), size))
    laplacian = coboundary.T @ coboundary + 1e-13 * size * eye_array(size)  # pins each piece's constant
    return np.asarray(splu(laplacian.tocsc()).solve(-(coboundary.T @ (roots[:, None] * cochains))))


def _bump(distances: Floats, radius: float) -> Floats:
    return np.asarray((1 - np.minimum(distances / radius, 1) ** 2) ** 2)


def _spread(angles: Floats, rows: Iterable[Floats], size: int, radius: float) -> Floats:
    """From the landmarks to all points, given each landmark's distances to them."""
    sums, nearest, gaps = (
        np.zeros((size, angles.shape[1]), complex),
        np.zeros(size, int),
        np.full(size, np.inf),
    )
    directions = np.exp(1j * angles)
    with task("Spreading angles", len(angles)) as advance:
        for landmark, row in enumerate(rows):
            near = np.flatnonzero(row < radius)
            for some in np.array_split(near, 1 + len(near) * angles.shape[1] // 10**5):
                sums[some] += _bump(row[some], radius)[:, None] * directions[landmark]
            nearest[row < gaps] = landmark
            np.minimum(gaps, row, out=gaps)
            advance()
    sums[gaps >= radius] = directions[nearest[gaps >= radius]]
    turned: Floats = np.angle(sums)
    for _ in range(2):  # the first remainder can round up to 2π
        turned %= 2 * pi
    return turned


def _require_closed(classes: Classes) -> None:
    """An angle is well defined only if its cocycle sums to zero, as an integer, around every triangle."""
    from scipy.sparse import csr_array

    coboundary = classes.complex.layer(2).boundary().T.tocsr()
    for support, coefficients in classes.cocycles(1):
        if (csr_array(coefficients[None]) @ coboundary[support]).count_nonzero():
            raise ArithmeticError("A cocycle over the reals is not an integer cocycle. Please report this.")
