"""Splitting a program into components without duplicates, and putting their coordinates back together."""

from dataclasses import replace
from math import ceil

import numpy as np

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.embedding.graphs import components
from tda_embed.embedding.program import Program


class Layout:
    """`parts` lists each component's distinct points, and `twin` maps every point to its distinct one."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.twin = _twins(program.distances)
        self.parts = [part[self.twin[part] == part] for part in components(program.distances)]

    def restricted(self, part: Integers) -> Program:
        """The program on one part, with arrays that an embedder cannot write to."""
        whole = self.program

        def cut(matrix: Floats) -> Floats:
            return read_only(matrix if len(part) == whole.size else matrix[np.ix_(part, part)])

        return replace(
            whole,
            distances=cut(whole.distances),
            targets=None if whole.targets is None else cut(whole.targets),
            floors=None if whole.floors is None else cut(whole.floors),
            accept=None,
        )

    def assembled(self, pieces: list[Floats]) -> Floats:
        """All points. Components sit in the cells of a grid, in the dimensions that they already use."""
        dimension = self.program.n_components or max(piece.shape[1] for piece in pieces)
        points = np.zeros((self.program.size, dimension))
        for part, piece in zip(self.parts, pieces, strict=True):
            points[part, : piece.shape[1]] = piece - piece.min(axis=0) if len(pieces) > 1 else piece
        if len(pieces) > 1:
            extent = float(points.max())
            pitch = (extent + self._gap(extent)) * (1 + 1e-9)
            side = max(2, ceil(len(pieces) ** (1 / min(dimension, 3))))
            for index, part in enumerate(self.parts):
                for axis in range(min(dimension, 3)):
                    points[part, axis] += pitch * (index // side**axis % side)
        return points[self.twin]

    def _gap(self, extent: float) -> float:
        """Wide enough for the stated gap and floors, and for the eye to tell the components apart."""
        floors = self.program.floors
        highest = 0.0 if floors is None else float(floors.max(where=np.isfinite(floors), initial=0))
        return max(self.program.gap, highest, extent / 2) or 1.0


def _twins(distances: Floats) -> Integers:
    """The first point with the same row. A zero between points whose rows differ is noise, not identity."""
    twin = np.arange(len(distances))
    if distances.size - np.count_nonzero(distances) == len(distances):
        return twin
    for point, row in enumerate(distances):
        for earlier in np.flatnonzero(row[:point] == 0):
            if twin[earlier] == earlier and np.allclose(row, distances[earlier], rtol=1e-9, atol=0):
                twin[point] = earlier
                break
    return twin
