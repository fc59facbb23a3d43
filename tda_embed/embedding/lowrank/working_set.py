"""The few constraints that the low-rank solver works on at a time, with their multipliers."""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.geometry.ratios import PairRatios
from tda_embed.embedding.geometry.spanning_tree import spanning_tree
from tda_embed.embedding.program import Program

# The average gives iteration k a weight of about k to this power. A lower one cancels more error, and
# remembers poor early multipliers for longer.
AVERAGING_POWER = 24
# An average under this, times the tolerance and an even share of 1, is dropped to keep the set small.
# That upsets the balance of the others, so a tight tolerance drops less.
NEGLIGIBLE_MULTIPLIER = 1e-3


class WorkingSet:
    """Near pairs first, then floors.

    Attributes:
        first, second, lengths: Each constraint's pair, and its length or floor.
        near_count: How many of the constraints are near pairs.
        multipliers, mean: The latest multipliers, and their average over the recent iterations.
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
        self._recorded = 0

    def renew(self, ratios: PairRatios) -> None:
        """Keep the constraints that have lately carried weight, and add those that `ratios` lists."""
        program, size = self._program, self._program.size
        self.mean[abs(self.mean) * len(self.mean) < NEGLIGIBLE_MULTIPLIER * program.tolerance] = 0
        held = (self.multipliers != 0) | (self.mean != 0)
        listed = ratios.strained_pairs, ratios.tight_floors + size**2
        keys = np.sort(np.concatenate([self._keys[held], self._tree_keys, *listed]))
        keys = keys[np.diff(keys, prepend=-1) > 0]  # np.unique hashes before it sorts, which is slower
        carried = np.zeros((2, len(keys)))
        carried[:, np.searchsorted(keys, self._keys[held])] = self.multipliers[held], self.mean[held]
        self._keys, self.multipliers, self.mean = keys, carried[0], carried[1]
        self.first, self.second = pair = np.divmod(keys % size**2, size)
        self.near_count = int(np.searchsorted(keys, size**2))
        factor, floors = program.floor_rule
        self.lengths: Floats = np.where(keys < size**2, program.lengths[pair], factor * floors[pair])

    def record(self, multipliers: Floats) -> None:
        """Add an iteration to the average, in which the errors of inexact minimisation largely cancel."""
        self.mean += (multipliers - self.mean) * AVERAGING_POWER / (self._recorded + AVERAGING_POWER)
        self._recorded += 1
