"""Splitting a program into components without duplicates, and putting their coordinates back together."""

from dataclasses import replace
from math import ceil

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers, largest_finite, read_only
from tda_embed.embedding.geometry.connectivity import finite_components
from tda_embed.embedding.program import Program
from tda_embed.errors import InputError
from tda_embed.options import LONGEST, SHORTEST

RESOLUTION = 1e-11  # of the diameter: float64 coordinates cannot hold a shorter distance to five digits
GRID_AXES = 3  # components are set apart along no more axes than a plot can show
GAP_ROUNDING = 1e-9  # so that the gap still holds once the shifted coordinates are rounded


class ComponentSplit:
    """`parts` lists each component's distinct points, and `representative` maps each point to one."""

    def __init__(self, program: Program) -> None:
        distances = program.distances
        diameter = largest_finite(distances)
        if diameter and not SHORTEST < diameter < LONGEST:
            raise InputError(f"The largest distance, {diameter:g}, is too extreme to embed. Change the unit.")
        negligible = distances <= RESOLUTION * diameter
        if distances[negligible].any():
            program = replace(program, distances=np.where(negligible, 0, distances))
        self.program = program
        self.representative = _representatives(program.distances, negligible, 2 * RESOLUTION * diameter)
        self.parts = [
            part[self.representative[part] == part] for part in finite_components(program.distances)
        ]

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
        if len(pieces) == 1:
            points[self.parts[0], : pieces[0].shape[1]] = pieces[0]
            return points[self.representative]
        for part, piece in zip(self.parts, pieces, strict=True):
            points[part, : piece.shape[1]] = piece - piece.min(axis=0)
        extent, axes = float(points.max()), min(dimension, GRID_AXES)
        cell_width = (extent + self._gap(extent)) * (1 + GAP_ROUNDING)
        side = max(2, ceil(len(pieces) ** (1 / axes)))
        for index, part in enumerate(self.parts):
            for axis in range(axes):
                points[part, axis] += cell_width * (index // side**axis % side)
        return points[self.representative]

    def _gap(self, extent: float) -> float:
        """Wide enough for the stated gap and floors, and for the eye to tell the components apart."""
        floors = self.program.floors
        highest = 0.0 if floors is None else largest_finite(floors)
        return max(self.program.gap, highest, extent / 2) or 1.0


def _representatives(distances: Floats, zero: Booleans, tolerance: float) -> Integers:
    """The first point with the same row. A zero between points whose rows differ is noise, not identity."""
    first = np.arange(len(distances))
    for point in np.flatnonzero(zero.argmax(axis=1) < first):
        row = distances[point]
        for earlier in np.flatnonzero(zero[point, :point]):
            if first[earlier] == earlier and np.allclose(row, distances[earlier], rtol=0, atol=tolerance):
                first[point] = earlier
                break
    return first
