"""One try at a claim: embed some landmarks, propose radii, and see whether the check would pass."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, pi

import numpy as np

from tda_embed.arrays import Floats, Integers, largest_finite
from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import Rungs
from tda_embed.embedding import Embedding, Program, constants, solve
from tda_embed.engines.graphs import euclidean_distances
from tda_embed.runtime import registry
from tda_embed.runtime.forecast import MANY_LANDMARKS, most_landmarks, require_landmarks
from tda_embed.runtime.stars import is_tiny
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.paper import Constants, paper_rungs
from tda_embed.search.route import Route
from tda_embed.search.rungs import Rule, is_promising, measured_rungs


@dataclass(frozen=True, eq=False)
class Attempt:
    """Landmarks, the distances `built` on which their complex is built, and what the check makes of them.

    Attributes:
        delta: The radius within which the landmarks cover the shape.
        entries: Those among the landmarks or, if the check stands for every length, among the first few.
        longest: The largest finite entry that has been seen.
        points: The landmarks' coordinates, if there are any.
    """

    theorem: Theorem
    route: Route
    landmarks: Integers
    delta: float
    entries: Floats
    built: Floats
    longest: float
    points: Floats | None
    embedding: Embedding | None = None

    @classmethod
    def on_input(cls, order: FarthestPoints, theorem: Theorem, route: Route, count: int) -> "Attempt":
        """With the first `count` landmarks, and the input's own distances."""

        def measuring(measured: int) -> "Attempt":
            require_landmarks(route.budget, measured)
            entries, delta = order.entries(measured), theorem.landmark_radius(order.radius(count))
            longest, landmarks = max(order.sample.longest, largest_finite(entries)), order.take(count)
            points = None if order.sample.points is None else order.sample.points[landmarks]
            return cls(theorem, route, landmarks, delta, entries, entries, longest, points)

        if route.needs_no_pairs(order.sample) and count > MANY_LANDMARKS:
            attempt = measuring(min(MANY_LANDMARKS, most_landmarks(route.budget)))
            if count > most_landmarks(route.budget) or attempt.passes_at(theorem.landmark_radius(None)):
                return attempt
        return measuring(count)

    def embedded(self) -> "Attempt":
        """With the route's embedding, whose solver stops as soon as the check passes."""
        if self.route.embedder is None:
            return self

        def passes(points: Floats) -> bool:
            return replace(self, built=euclidean_distances(points)).passes_at(self.delta)

        embedding = solve(replace(self._program(), accept=passes), self.route.embedder)
        points = embedding.points
        return replace(self, built=euclidean_distances(points), points=points, embedding=embedding)

    def idealised(self) -> "Attempt":
        """With the distances that suit the check best. They need not be Euclidean, so this proves nothing."""
        return self if self.route.embedder is None else replace(self, built=self._chords(self.entries))

    @cached_property
    def pairs(self) -> Pairs:
        route = self.route
        if len(self.entries) < len(self.landmarks):
            return Pairs.of_every_length(self.delta, self.theorem, route.max_degree)
        return Pairs.of(self.built, self.entries, self.theorem, route.max_degree, route.model == "cech")

    @cached_property
    def rungs(self) -> Rungs:
        return self.rule(self.theorem, self.pairs, self.delta)

    @cached_property
    def failure(self) -> str | None:
        return self.theorem.check(self.pairs, self.delta, self.rungs)

    def passes_at(self, delta: float) -> bool:
        """If the landmarks covered within another radius."""
        return is_promising(self.theorem, self.pairs, delta, self.rule)

    @cached_property
    def complex_seconds(self) -> float:
        """About how long the Čech or alpha complex will take, for an attempt with coordinates."""
        radius, dimension = self.rungs[1].sigma, self.route.max_degree + 1
        if self.points is None or is_tiny(len(self.points), dimension) or radius == 0:
            return 0.0
        return AlphaFiltration(self.points, radius, dimension, self.route.budget).stars.seconds

    @property
    def rule(self) -> Rule:
        return measured_rungs if self.route.radii == "measured" else partial(paper_rungs, c2=self._c2)

    def paper_constants(self) -> Constants | None:
        if not isinstance(self.theorem, Reach):
            return None
        return Constants.of(self.theorem, self._c2, self._epsilon, self.rungs[0].sigma)

    @property
    def _epsilon(self) -> float:
        """The paper needs ε ≤ α. The check does not, and looks at pairs up to 2α."""
        return self.route.epsilon or self.theorem.scale * (1 if self.route.radii == "paper" else 2)

    @cached_property
    def _c2(self) -> float:
        diameter = self.longest + 2 * min(self.theorem.covering_radius, pi * self.theorem.scale)
        return self.route.c2 or constants.largest_c2(self.theorem.scale, diameter)

    def _chords(self, entries: Floats) -> Floats:
        if not isinstance(self.theorem, Reach):
            return entries
        return np.where(entries < inf, self.theorem.chord(entries), inf)

    def _program(self) -> Program:
        route, entries = self.route, self.entries
        gap = 4 * min(self.theorem.scale, 100 * self.delta)
        program = Program(entries, self._epsilon, self._c2, gap=gap, solver=route.solver, budget=route.budget)
        program = replace(program, random_state=route.random_state)
        tuned = registry.built_in_name("embedder", route.embedder) == "sdp" and route.radii == "measured"
        if not tuned or route.epsilon or route.c2 or self._epsilon == inf:
            return program
        # The check loses least when near pairs measure φ(d), and far pairs only stay beyond them.
        floors = np.where(entries < self._epsilon, 0, self._chords(np.array(self._epsilon)))
        return replace(program, targets=self._chords(entries), floors=floors)
