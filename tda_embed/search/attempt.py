"""One try at a claim: embed some landmarks, propose radii, and see whether the check would pass."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, pi

import numpy as np

from tda_embed.arrays import Floats, Integers, largest_finite
from tda_embed.core.ranks.graph import Graph
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import Rungs
from tda_embed.embedding import Embedding, Program, constants, solve
from tda_embed.engines import FilteredComplex
from tda_embed.engines.graphs import euclidean_distances
from tda_embed.runtime import registry
from tda_embed.runtime.forecast import require_landmarks
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.paper import Constants, paper_rungs
from tda_embed.search.route import Route
from tda_embed.search.rungs import Rule, is_promising, measured_rungs


@dataclass(frozen=True, eq=False)
class Attempt:
    """Landmarks, the distances `built` on which their complex is built, and what the check makes of them.

    Attributes:
        delta: The radius within which the landmarks cover the shape.
        entries: Those among the landmarks.
        longest: The largest finite entry that has been seen.
    """

    theorem: Theorem
    route: Route
    landmarks: Integers
    delta: float
    entries: Floats
    built: Floats
    longest: float
    embedding: Embedding | None = None

    @classmethod
    def on_input(cls, order: FarthestPoints, theorem: Theorem, route: Route, count: int) -> "Attempt":
        """With the first `count` landmarks, and the input's own distances."""
        require_landmarks(route.budget, count)
        entries, delta = order.entries(count), theorem.landmark_radius(order.radius(count))
        longest = max(order.sample.longest, largest_finite(entries))
        return cls(theorem, route, order.take(count), delta, entries, entries, longest)

    def embedded(self) -> "Attempt":
        """With the route's embedding, whose solver stops as soon as the check passes."""
        if self.route.embedder is None:
            return self

        def passes(points: Floats) -> bool:
            return replace(self, built=euclidean_distances(points)).failure is None

        embedding = solve(replace(self._program(), accept=passes), self.route.embedder)
        return replace(self, built=euclidean_distances(embedding.points), embedding=embedding)

    def idealised(self) -> "Attempt":
        """With the distances that suit the check best. They need not be Euclidean, so this proves nothing."""
        return self if self.route.embedder is None else replace(self, built=self._chords(self.entries))

    @cached_property
    def pairs(self) -> Pairs:
        route = self.route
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

    def complex(self) -> FilteredComplex:
        """Up to the second rung. Its simplices are not listed until they are needed."""
        graph = Graph.of_matrix(self.built, self.rungs[1].sigma, None, self.route.budget)
        return FilteredComplex.of(graph, self.route.max_degree + 1, self.route.model)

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
        program = Program(entries, self._epsilon, self._c2, gap=gap, solver=route.solver)
        program = replace(program, random_state=route.random_state, budget=route.budget)
        tuned = registry.built_in_name("embedder", route.embedder) == "sdp" and route.radii == "measured"
        if not tuned or route.epsilon or route.c2 or self._epsilon == inf:
            return program
        # The check loses least when near pairs measure φ(d), and far pairs only stay beyond them.
        floors = np.where(entries < self._epsilon, 0, self._chords(np.array(self._epsilon)))
        return replace(program, targets=self._chords(entries), floors=floors)
