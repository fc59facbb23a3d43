"""The state of the method of multipliers, and one outer iteration of it.

The Hessian is close to a Kronecker product: the Laplacian of the working set acts across the points, and
the covariance of the pairs' directions across the axes. The preconditioner inverts both.
"""

from math import inf

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.duality.repair import MultiplierRepair
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.lowrank.lagrangian import Constraints, descend
from tda_embed.embedding.lowrank.preconditioner import ApproximateCholesky, factorise
from tda_embed.embedding.lowrank.simd import whole_vectors
from tda_embed.embedding.lowrank.start import tightened
from tda_embed.embedding.lowrank.working_set import WorkingSet
from tda_embed.embedding.program import Program, Solution, Stress

# The penalties. A lower one makes the minimisations easier, and the multipliers slower to move.
BASE_PENALTY = 130.0
SHARED_PENALTY = 0.45  # beside multipliers that sum to 1: what lets a constraint with none gain one
LENGTH_RANGE = 1e-3, 2  # of the mean near length: no pair's share vanishes, and no long floor's dominates

# What joins the working set. More makes each step dearer, and fewer lets the pairs left out be violated.
ENTRY_STRAIN = 0.8  # of the level
LATE_FROM, LATE_ENTRY_STRAIN = 20, 0.4  # in a long solve, the pairs left out tend to be violated in turn
ENTRY_FLOOR_RATIO = 1.1  # of the squared floor
ENTRIES_PER_POINT = 16  # of either kind

# The preconditioner.
INACTIVE_WEIGHT = 0.4  # a constraint without a multiplier adds no curvature now, but may during a step
LEAST_AXIS_WEIGHT = 0.03  # limits the steps along an axis in which no pair points
DIAGONAL_SHIFT = 0.1  # makes the Laplacian definite, and keeps loosely joined parts from drifting
COVARIANCE_PAIRS = 20_000  # the directions' covariance is a small matrix, which a sample estimates well

# The rank.
RANK_GROWTH = 1.5  # geometric, so that a high rank takes few rises
USED_AXIS_WEIGHT = 0.1  # times the level: an axis that weighs less adds little to any q, beside t
LARGE_DISTORTION = 0.1  # that threshold and the perturbation grow with t only up to here, to stay small
PERTURBATION = 0.3  # larger leaves a saddle point sooner, and undoes more of the progress made
OLD_AXIS_DAMPING = 10  # old axes need only their ties broken

# The work in one outer iteration, in pairs × axes × steps.
MOST_WORK = 5 * 10**8  # about half a second, so that Ctrl-C works
WORK_PER_POINT = 50  # in pairs: a point's part in the preconditioner and in the L-BFGS vectors
LEAST_STEPS = 8  # however large the program, or L-BFGS would gather no curvature
DIVERGENCE = 1e6  # coordinates that grow so many times in one iteration have diverged


class Iterate:
    """Points and multipliers on their way to a solution.

    Attributes:
        rank: The number of axes.
        level: The t that the multipliers aim at. It tends to the optimum, mostly from below.
        inexactness: Of the last iteration's minimisations; see `descend`.
        latest, latest_distortion: The current points at their best scale, and their t.
        best, best_distortion: The best such points so far, and their t.
        steps_taken: The L-BFGS steps allotted so far.
        work_done: Their cost, in pairs × axes × steps.
    """

    def __init__(self, program: Program, points: Floats, random: np.random.Generator) -> None:
        self.program, self._random = program, random
        self.level, self.inexactness, self.steps_taken, self.work_done = 0.0, inf, 0, 0
        self._working, self._outer_iterations, self._least_axis_weight = WorkingSet(program), 0, 0.0
        self.best, self.best_distortion = points, inf
        self._move_to(tightened(program, points, *self._working.tree))

    @property
    def points(self) -> Floats:
        """The current coordinates."""
        return self._padded[:, : self.rank]

    def dual_estimate(self) -> MultiplierRepair:
        """The averaged multipliers, as weights on squared distances from which to make a stress."""
        working = self._working
        multipliers = Stress(working.first, working.second, working.mean / working.lengths**2)
        tree_spans = len(working.tree[0]) == self.program.size - 1
        return MultiplierRepair(self.program, multipliers, connected=tree_spans)

    def offer(self) -> Solution | None:
        """The latest points as a solution, if the program has an `accept` and it takes them."""
        if self.program.accept is None or not self.program.accept(self.latest):
            return None
        return Solution(self.latest, "accepted", iterations=self.steps_taken)

    def rank_may_be_too_low(self, sensitivity: float = 1.0) -> bool:
        """Every axis is in use, and the rank is under the Barvinok–Pataki bound for the active constraints.

        The greater the sensitivity, the thinner an axis that counts as in use.
        """
        active = np.count_nonzero(self._working.multipliers)
        if self.rank >= self.program.size - 1 or self.rank * (self.rank + 1) >= 2 * active:
            return False
        return sensitivity * self._least_axis_weight > USED_AXIS_WEIGHT * min(self.level, LARGE_DISTORTION)

    def increase_rank(self) -> None:
        self.perturb(rank=min(whole_vectors(RANK_GROWTH * self.rank), self.program.size - 1))

    def perturb(self, rank: int) -> None:
        """Add noise to the points, in new axes too: along an axis where nothing differs the gradient is 0."""
        working = self._working
        nearest = np.full(self.program.size, working.lengths.max(initial=0))
        np.minimum.at(nearest, working.first, working.lengths)
        np.minimum.at(nearest, working.second, working.lengths)
        # An old axis changes q to first order and a new one to second, so both stay within the present t.
        strain = min(self.best_distortion, LARGE_DISTORTION)
        sizes = np.where(np.arange(rank) < self.rank, strain / OLD_AXIS_DAMPING, (strain / rank) ** 0.5)
        points = PERTURBATION * nearest[:, None] * sizes * self._random.standard_normal((len(nearest), rank))
        points[:, : self.rank] += self.points
        self._move_to(points)

    def advance(self, penalty: float, updates: int, steps: int) -> None:
        """Update the multipliers some times, each after `steps` of L-BFGS. Then measure every pair."""
        working = self._working
        count = len(working.lengths)
        if not count:
            return
        work_per_step = (count + WORK_PER_POINT * self.program.size) * self._padded.shape[1]
        affordable = max(LEAST_STEPS, MOST_WORK // work_per_step)
        updates, steps = max(1, min(updates, affordable // steps)), min(steps, affordable)

        penalties = self._penalties(penalty)
        factor, axis_scales = self._preconditioner(penalties)
        ends = working.first.astype(np.uint32), working.second.astype(np.uint32)
        constraints = Constraints(*ends, working.lengths**-2.0, penalties, working.near_count)
        before, extent, mean = self.points.copy(), abs(self._padded).max(), np.zeros(count)
        self.level, self.inexactness = descend(
            constraints, factor, axis_scales, self._padded, working.multipliers, mean, updates, steps
        )
        if not abs(self._padded).max() < DIVERGENCE * extent or not np.isfinite(self.level + mean.sum()):
            # Huge strains, from distances far from any metric, can leave no digits for the level.
            working.multipliers[:], mean[:], self.level = 0, 0, 0.0
            self.points[:] = before
        working.record(mean)
        self._outer_iterations += 1
        self.steps_taken += updates * steps
        self.work_done += updates * steps * work_per_step
        self._measure()

    def _penalties(self, penalty: float) -> Floats:
        """Each constraint's penalty follows its multiplier, so that all move at the same relative rate.

        The rest is shared out, with less for short pairs: they end up with small multipliers.
        """
        lengths, near_count = self._working.lengths, self._working.near_count
        typical = lengths[:near_count].mean() if near_count else lengths.mean()
        shares = np.sqrt(np.clip(lengths / typical, *LENGTH_RANGE)) / max(near_count, 1)
        # Once t passes 1, it is the unit of a near pair's strain and of a floor's multiplier.
        unit = max(1, self.level)
        shares[near_count:] *= unit
        penalties: Floats = (abs(self._working.mean) + SHARED_PENALTY * shares) * penalty
        penalties[:near_count] /= unit
        return penalties

    def _preconditioner(self, penalties: Floats) -> tuple[ApproximateCholesky, Floats]:
        """Its factor across the points, and its scale for each axis. The points are centred and rotated."""
        working, size = self._working, self.program.size
        inactive = INACTIVE_WEIGHT if self._outer_iterations else 1  # at first none has a multiplier
        weights = np.where(working.mean != 0, 1, inactive) * penalties / working.lengths**2
        self._padded -= self._padded.mean(axis=0)
        shift = DIAGONAL_SHIFT * penalties.mean() * size / np.vdot(self._padded, self._padded)
        axis_scales = np.ones((1, self._padded.shape[1]))
        axis_scales[0, : self.rank] = 1 / (self._diagonalise_covariance(weights) + LEAST_AXIS_WEIGHT)
        factor = factorise(working.first, working.second, weights, np.full(size, shift), self._random)
        return factor, axis_scales

    def _diagonalise_covariance(self, weights: Floats) -> Floats:
        """Rotate the points to the axes of the pairs' directions. Returns their weights, the largest 1."""
        some, points = slice(None, None, 1 + len(weights) // COVARIANCE_PAIRS), self.points
        edges = points[self._working.first[some]] - points[self._working.second[some]]
        variances, axes = np.linalg.eigh((edges.T * weights[some]) @ edges)
        points[:] = points @ axes[:, ::-1]
        axis_weights: Floats = np.maximum(variances[::-1], 0) / (variances[-1] or 1)
        self._least_axis_weight = float(axis_weights[-1])
        return axis_weights

    def _move_to(self, points: Floats) -> None:
        self.rank = points.shape[1]
        self._padded: Floats = np.zeros((len(points), whole_vectors(self.rank)))
        self._padded[:, : self.rank] = points
        self._measure()

    def _measure(self) -> None:
        share = ENTRY_STRAIN if self._outer_iterations < LATE_FROM else LATE_ENTRY_STRAIN
        min_strain = share * self.level
        ratios = measure_ratios(self.program, self.points, min_strain, ENTRY_FLOOR_RATIO, ENTRIES_PER_POINT)
        self.latest, self.latest_distortion = ratios.rescale(self.points), ratios.best_distortion
        if ratios.best_distortion <= self.best_distortion:
            self.best, self.best_distortion = self.latest, ratios.best_distortion
        self._working.renew(ratios)
