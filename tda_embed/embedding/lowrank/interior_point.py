"""Mehrotra's primal–dual interior-point method on the coordinates.

A near pair has two slacks s = t ∓ (q − 1) ≥ 0, and a floor has one, s = q − 1. Each has a multiplier z ≥ 0,
and Newton's method drives every z·s to 0 together. Only the floors of the framework take part. That can only
lower the optimum, so the multipliers still give a bound, and the points are measured against all floors.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.duality.repair import MultiplierRepair
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.lowrank.stiffness import Framework
from tda_embed.embedding.program import Program, Stress

FIRST_HEADROOM = 1.5  # t over the worst strain: a start near the boundary allows only short steps
TO_BOUNDARY = 0.99  # the share of a slack or a multiplier that one step may take
LEAST_CENTRING = 0.1  # q is not linear, so a faster fall of the gap would leave the points behind
GAP_PER_RESIDUAL = 1e-3  # nor does the gap fall below this share of the slacks' error
RIGID_MOTION_SHIFT = 1e-4  # beside the curvature that t gives: it makes the matrix definite
# Compressed pairs can make the Hessian indefinite, the shortest most of all. So the Hessian leaves out a
# share of each compression: `damping` for the longest near pair, and more for the others, as 1/d².
FIRST_DAMPING, LEAST_DAMPING = 0.03, 1e-6
DAMPING_FACTOR = 3  # a larger one needs fewer factorisations, and overshoots the damping needed
GREATEST_RELIEF = 1.5  # a share over 1 leaves no compression


class Step(NamedTuple):
    points: Floats
    distortion: float
    slacks: Floats
    multipliers: Floats


class InteriorPoint:
    """Points, slacks and multipliers. The slacks meet their definition only in the limit.

    The near pairs' upper limits come first, then the lower limits of all pairs of the framework.

    Attributes:
        gap: Σ z·s, which is t less the bound that the multipliers aim at.
        level: That bound.
        best, best_distortion: The best points that `measure` has seen, and their t.
    """

    def __init__(self, program: Program, framework: Framework, points: Floats) -> None:
        self._program, self._framework, self._points = program, framework, points
        self.best, self.best_distortion = points, inf
        strains = self._strains()
        self._with_t = slice(2 * framework.near_count)
        self._distortion = FIRST_HEADROOM * float(abs(strains[: framework.near_count]).max())
        self._slacks = np.maximum(self._slacks_of(strains, 0), self._distortion)
        self._slacks[self._with_t] = self._slacks_of(strains, self._distortion)[self._with_t]
        self._multipliers = 1 / (self._slacks * (1 / self._slacks[self._with_t]).sum())
        self._damping, self.gap, self.level = FIRST_DAMPING, self._distortion, 0.0

    def dual_estimate(self) -> MultiplierRepair:
        framework = self._framework
        weights = -self._by_pair(self._multipliers) / framework.squared_lengths
        return MultiplierRepair(self._program, Stress(framework.first, framework.second, weights))

    def measure(self) -> None:
        ratios = measure_ratios(self._program, self._points)
        if ratios.best_distortion <= self.best_distortion:
            self.best, self.best_distortion = ratios.rescale(self._points), ratios.best_distortion

    def advance(self) -> bool:
        """One predictor–corrector step. False if rounding allows none."""
        framework, slacks, multipliers = self._framework, self._slacks, self._multipliers
        gradients = 2 * framework.edges(self._points) / framework.squared_lengths[:, None]
        stiffness = multipliers / slacks
        residuals = self._slacks_of(self._strains(), self._distortion) - slacks
        factor = self._factorise(gradients, self._by_pair(stiffness, upper_sign=1))
        if factor is None:
            return False

        def load(weights: Floats) -> Floats:
            return framework.resultants(self._by_pair(weights)[:, None] * gradients)

        # t borders the banded matrix, and is eliminated by its Schur complement.
        border = load(np.pad(stiffness[self._with_t], (0, len(slacks) - self._with_t.stop)))
        response = framework.solve(factor, border)
        schur = stiffness[self._with_t].sum() - np.vdot(border, response)

        def towards(products: Floats | float) -> Step:
            """Newton's step to z·s = `products`, cut short at the boundary."""
            aimed = products / slacks - stiffness * residuals
            move = framework.solve(factor, load(aimed))
            rise = float((aimed[self._with_t].sum() - 1 - np.vdot(border, move)) / schur)
            move -= rise * response
            change = self._slacks_of(np.einsum("ij,ij->i", framework.edges(move), gradients), rise)
            slack_step, multiplier_step = change + residuals, aimed - stiffness * change - multipliers
            primal, dual = _step_length(slacks, slack_step), _step_length(multipliers, multiplier_step)
            return Step(primal * move, primal * rise, primal * slack_step, dual * multiplier_step)

        predictor = towards(0.0)
        left = float(np.vdot(slacks + predictor.slacks, multipliers + predictor.multipliers)) / self.gap
        # A damped step is not Newton's. Closing the gap faster than it converges would jam the points.
        lag = max(self._relief().sum() * self._distortion, GAP_PER_RESIDUAL * abs(residuals).max())
        centre = max(LEAST_CENTRING, left**2, min(1, lag / self.gap)) * self.gap / len(slacks)
        step = towards(centre - predictor.slacks * predictor.multipliers)
        self._points, self._distortion = self._points + step.points, self._distortion + step.distortion
        self._slacks, self._multipliers = slacks + step.slacks, multipliers + step.multipliers
        self.gap = float(np.vdot(self._slacks, self._multipliers))
        self.level = self._distortion - self.gap
        return bool(np.isfinite(self.level))

    def _factorise(self, gradients: Floats, stiffness: Floats) -> Floats | None:
        """With about the least damping that makes the Hessian definite."""
        framework, tensions = self._framework, -self._by_pair(self._multipliers)
        shift = RIGID_MOTION_SHIFT * self._distortion / float(np.vdot(self._points, self._points))
        self._damping = max(self._damping / DAMPING_FACTOR, LEAST_DAMPING)
        while True:
            isotropic = 2 * (tensions + self._relief()) / framework.squared_lengths
            factor = framework.factorise(gradients, stiffness, isotropic, shift)
            if factor is not None or self._damping >= GREATEST_RELIEF:
                return factor
            self._damping *= DAMPING_FACTOR

    def _relief(self) -> Floats:
        """The compression that the Hessian leaves out."""
        squares = self._framework.squared_lengths
        shortness = np.maximum(squares[: self._framework.near_count].max() / squares, 1)
        shares = np.minimum(self._damping * shortness, GREATEST_RELIEF)
        return np.asarray(shares * np.maximum(self._by_pair(self._multipliers), 0))

    def _strains(self) -> Floats:
        edges = self._framework.edges(self._points)
        return np.asarray(np.einsum("ij,ij->i", edges, edges) / self._framework.squared_lengths - 1)

    def _slacks_of(self, strains: Floats, distortion: float) -> Floats:
        slacks = np.concatenate([-strains[: self._framework.near_count], strains])
        slacks[self._with_t] += distortion
        return slacks

    def _by_pair(self, values: Floats, upper_sign: int = -1) -> Floats:
        """For each pair, the value of its lower limit plus the signed one of its upper limit."""
        near_count = self._framework.near_count
        sums = values[near_count:].copy()
        sums[:near_count] += upper_sign * values[:near_count]
        return sums


def _step_length(values: Floats, step: Floats) -> float:
    """The longest, up to 1, that keeps the values positive."""
    return 1 / max(1, float((-step / values).max()) / TO_BOUNDARY)
