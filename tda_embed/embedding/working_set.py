"""The few constraints that the low-rank solver works on at a time, with their multipliers."""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.graphs import spanning_tree
from tda_embed.embedding.pairs import Survey
from tda_embed.embedding.program import Program

AVERAGING = 24  # the average gives turn k a weight of about k to this power


class WorkingSet:
    """Near pairs first, then floors.

    Attributes:
        first, second, lengths: Each constraint's pair, and its length or floor.
        nears: How many of the constraints are near pairs.
        multipliers, mean: The latest multipliers, and their average over the recent turns.
        tree: The near pairs of a minimum spanning tree, as (parents, children). They are always in the set,
            because a short pair left out would soon be stretched to many times its length.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        parents, children = pair = spanning_tree(program.distances)
        near = (program.distances[pair] < program.epsilon) & (program.lengths[pair] > 0)
        self.tree = parents[near], children[near]
        # A near pair has the key i·n + j, and a floor n² more, so that sorting puts near pairs first.
        self._tree_keys = np.minimum(*self.tree) * program.size + np.maximum(*self.tree)
        self._keys = np.zeros(0, dtype=np.int64)
        self.multipliers, self.mean = np.zeros(0), np.zeros(0)
        self._turns = 0

    def renew(self, found: Survey) -> None:
        """Keep the constraints that have lately carried weight, and add those that the survey listed."""
        program, size = self._program, self._program.size
        # Forgetting a weight upsets the balance of the others, so a tight tolerance forgets less.
        self.mean[abs(self.mean) * len(self.mean) < 1e-3 * program.tolerance] = 0
        held = (self.multipliers != 0) | (self.mean != 0)
        keys = np.sort(np.concatenate([self._keys[held], self._tree_keys, found.near, found.low + size**2]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        carried = np.zeros((2, len(keys)))
        carried[:, np.searchsorted(keys, self._keys[held])] = self.multipliers[held], self.mean[held]
        self._keys, self.multipliers, self.mean = keys, carried[0], carried[1]
        self.first, self.second = pair = np.divmod(keys % size**2, size)
        self.nears = int(np.searchsorted(keys, size**2))
        factor, floors = program.floor_rule
        self.lengths: Floats = np.where(keys < size**2, program.lengths[pair], factor * floors[pair])

    def record(self, multipliers: Floats) -> None:
        """Add a turn to the average, in which the errors of inexact minimisation largely cancel."""
        self.mean += (multipliers - self.mean) * AVERAGING / (self._turns + AVERAGING)
        self._turns += 1
