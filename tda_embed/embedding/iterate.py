"""The state of the method of multipliers, and one turn of it.

The Hessian is close to a Kronecker product: the Laplacian of the working set acts across the points, and
the covariance of the pairs' directions across the axes. The preconditioner inverts both.
"""

from math import ceil, inf

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.elimination import factorise
from tda_embed.embedding.lagrangian import Constraints, descend
from tda_embed.embedding.lanes import LANES
from tda_embed.embedding.pairs import survey
from tda_embed.embedding.program import Program, Stress
from tda_embed.embedding.start import tightened
from tda_embed.embedding.working_set import WorkingSet

# What joins the working set: pairs strained to this share of the level, pairs within this factor of their
# squared floor, and at most so many of either for each point.
WATCHED_STRAIN = 0.8
WATCHED_CLEARANCE = 1.1
QUOTA = 16
# The preconditioner's weights for a constraint that carries no load, and for an axis along which none lies.
IDLE_WEIGHT = 0.4
LEAST_AXIS_WEIGHT = 0.03
GROUND = 0.1  # ties each point weakly to where it is, so that loose parts do not wander
SHARED_PENALTY = 0.45  # beside multipliers that sum to 1
SHAKE = 0.3
RUNAWAY = 1e6
WORK_PER_TURN = 5 * 10**8  # in pairs × axes × steps: about half a second, so that Ctrl-C is heard


class Iterate:
    """Points and multipliers on their way to a solution.

    Attributes:
        level: The t that the multipliers aim at. It tends to the optimum, mostly from below.
        shortfall: How inexact the last turn's minimisations were; see `descend`.
        latest, latest_distortion: The current points at their best scale, and their t.
        best, best_distortion: The best such points so far.
    """

    def __init__(self, program: Program, points: Floats, random: np.random.Generator) -> None:
        self.program, self._random = program, random
        self.level, self.shortfall, self.iterations, self.turns = 0.0, inf, 0, 0
        self._working, self._thinnest = WorkingSet(program), 0.0
        self.best, self.best_distortion = points, inf
        self._move_to(tightened(program, points, *self._working.tree))

    @property
    def points(self) -> Floats:
        """The current coordinates."""
        return self._padded[:, : self.dimension]

    def cramped(self, suspicion: float = 1.0) -> bool:
        """Every axis is in use, and there are fewer than the rank that the active constraints could need.

        The greater the suspicion, the thinner an axis that counts as in use.
        """
        active = np.count_nonzero(self._working.multipliers)
        room = self.dimension < self.program.size - 1 and self.dimension * (self.dimension + 1) < 2 * active
        return bool(room and suspicion * self._thinnest > 0.1 * min(self.level, 0.1))

    def shake(self, dimension: int) -> None:
        """Jitter the points, into new axes too: an axis along which nothing differs feels no force."""
        working = self._working
        nearest = np.full(self.program.size, working.lengths.max(initial=0))
        np.minimum.at(nearest, working.first, working.lengths)
        np.minimum.at(nearest, working.second, working.lengths)
        # An old axis changes q to first order and a new one to second, so both stay within the present t.
        strain = min(self.best_distortion, 0.1)
        sizes = np.where(np.arange(dimension) < self.dimension, strain / 10, (strain / dimension) ** 0.5)
        points = SHAKE * nearest[:, None] * sizes * self._random.standard_normal((len(nearest), dimension))
        points[:, : self.dimension] += self.points
        self._move_to(points)

    def widen(self) -> None:
        """Add half as many axes again."""
        self.shake(min(LANES * ceil(1.5 * self.dimension / LANES), self.program.size - 1))

    def advance(self, penalty: float, rounds: int, steps: int) -> None:
        """Descend for some rounds, then measure every pair."""
        working, size, width = self._working, self.program.size, self._padded.shape[1]
        first, second, lengths, nears = working.first, working.second, working.lengths, working.nears
        if not len(lengths):
            return
        affordable = max(8, WORK_PER_TURN // ((len(lengths) + 50 * size) * width))
        rounds, steps = max(1, min(rounds, affordable // steps)), min(steps, affordable)
        # Each penalty follows its multiplier, so that every multiplier moves at the same relative rate. The
        # rest is shared out, with less for short pairs: they end up with small multipliers.
        shares = np.sqrt(np.clip(lengths / lengths[: nears or None].mean(), 1e-3, 2)) / max(nears, 1)
        # Once t passes 1, it is the unit of a near pair's strain and of a floor's multiplier.
        shares[nears:] *= max(1, self.level)
        penalties = (abs(working.mean) + SHARED_PENALTY * shares) * penalty
        penalties[:nears] /= max(1, self.level)
        weights = np.where(working.mean != 0, 1, IDLE_WEIGHT if self.turns else 1) * penalties / lengths**2
        self._padded -= self._padded.mean(axis=0)
        ground = np.full(size, GROUND * penalties.mean() * size / np.vdot(self._padded, self._padded))
        gains, mean = np.ones((1, width)), np.zeros(len(lengths))
        gains[0, : self.dimension] = 1 / (self._align(weights) + LEAST_AXIS_WEIGHT)
        before, extent = self.points.copy(), abs(self._padded).max()
        self.level, self.shortfall = descend(
            Constraints(first.astype(np.uint32), second.astype(np.uint32), lengths**-2.0, penalties, nears),
            factorise(first, second, weights, ground, self._random),
            gains,
            self._padded,
            working.multipliers,
            mean,
            rounds,
            steps,
        )
        if not abs(self._padded).max() < RUNAWAY * extent or not np.isfinite(self.level + mean.sum()):
            # Huge strains, from distances far from any metric, can leave no digits for the level.
            working.multipliers[:], mean[:], self.level = 0, 0, 0.0
            self._padded[:, : self.dimension] = before
        working.record(mean)
        self.turns += 1
        self.iterations += rounds * steps
        self._measure()

    def multipliers(self) -> Stress:
        """The averaged multipliers, as weights on squared distances."""
        working = self._working
        return Stress(working.first, working.second, working.mean / working.lengths**2)

    def _move_to(self, points: Floats) -> None:
        self.dimension = points.shape[1]
        self._padded: Floats = np.zeros((len(points), LANES * ceil(self.dimension / LANES)))
        self._padded[:, : self.dimension] = points
        self._measure()

    def _measure(self) -> None:
        # In a solve that drags on, pairs left out of the set tend to be violated in turn.
        watched = WATCHED_STRAIN if self.turns < 20 else WATCHED_STRAIN / 2
        found = survey(self.program, self.points, watched * self.level, WATCHED_CLEARANCE, QUOTA)
        self.latest, self.latest_distortion = found.rescale(self.points), found.best_distortion
        if self.latest_distortion <= self.best_distortion:
            self.best, self.best_distortion = self.latest, self.latest_distortion
        self._working.renew(found)

    def _align(self, weights: Floats) -> Floats:
        """Turn the points to the axes of the pairs' directions, and return their weights, the largest 1."""
        some, points = slice(None, None, 1 + len(weights) // 20000), self.points
        edges = points[self._working.first[some]] - points[self._working.second[some]]
        variances, axes = np.linalg.eigh((edges.T * weights[some]) @ edges)
        points[:] = points @ axes[:, ::-1]
        shares: Floats = np.maximum(variances[::-1], 0) / (variances[-1] or 1)
        self._thinnest = float(shares[-1])
        return shares
