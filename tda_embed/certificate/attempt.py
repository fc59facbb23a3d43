"""One try at a certificate: embed some landmarks, propose radii, and check them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, pi
from typing import Literal

import numpy as np

from tda_embed.arrays import Floats, Integers, largest_finite, read_only
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.cohomology import Engine
from tda_embed.complex import FilteredComplex, Filtration, Graph
from tda_embed.complex.filtrations import Model
from tda_embed.complex.graph import euclidean_distances
from tda_embed.embedding import Embedder, Embedding, Program, constants, solve
from tda_embed.input import Sample
from tda_embed.input.bounds import Bounds, least_chord
from tda_embed.radii import Failure, Interleaving, Pairs, Rungs, measured_rungs, paper_rungs
from tda_embed.radii.room import require_room
from tda_embed.radii.rules import Rule, failure_at
from tda_embed.runtime import registry
from tda_embed.runtime.budget import Budget


@dataclass(frozen=True, eq=False)
class Route:
    """The user's choices of method. `embedder` is None where the input's own distances or points serve."""

    embedder: str | Embedder | None
    filtration: str | Filtration
    model: Model
    engine: str | Engine | None
    radii: Literal["measured", "paper"]
    max_degree: int
    epsilon: float | None
    c2: float | None
    solver: str
    random_state: int
    budget: Budget


@dataclass(frozen=True)
class Constants:
    """The paper's C₁, C₂, ε and ρ(δ), and the σ″ and σ′ that its formulas give for the first rung's σ."""

    c1: float
    c2: float
    epsilon: float
    rho: float
    sigma_double_prime: float
    sigma: float
    sigma_prime: float


@dataclass(frozen=True, eq=False)
class Attempt:
    """Landmarks, the distances `built` on which their complex is built, and what the check makes of them.

    Attributes:
        delta: The radius within which the landmarks cover the shape.
        points: Coordinates whose distances are `built`, if there are any.
        longest: The largest finite entry that has been seen.
    """

    hypotheses: Hypotheses
    route: Route
    landmarks: Integers
    delta: float
    bounds: Bounds
    built: Floats
    points: Floats | None
    longest: float
    embedding: Embedding | None = None

    @classmethod
    def on_input(
        cls, sample: Sample, hypotheses: Hypotheses, route: Route, landmarks: Integers, farthest: float | None
    ) -> "Attempt":
        """With the input's own distances. `farthest` is the largest entry from a point to the landmarks."""
        require_room(route.budget, len(landmarks))
        bounds = hypotheses.bounds(sample.among(landmarks))
        points = None if sample.points is None else sample.points[landmarks]
        delta = hypotheses.landmark_radius(farthest)
        longest = max(sample.longest, largest_finite(bounds.entries))
        return cls(hypotheses, route, read_only(landmarks), delta, bounds, bounds.entries, points, longest)

    def at(self, points: Floats, embedding: Embedding | None = None) -> "Attempt":
        """With the distances of these coordinates."""
        return replace(self, built=euclidean_distances(points), points=points, embedding=embedding)

    def embedded(self) -> "Attempt":
        """With the route's embedding, whose solver stops as soon as the check passes."""
        if self.route.embedder is None:
            return self
        program = replace(self._program(), accept=lambda points: self.at(points).failure is None)
        embedding = solve(program, self.route.embedder)
        return self.at(embedding.points, embedding)

    def idealised(self) -> "Attempt":
        """With the distances that suit the check best. They need not be Euclidean, so this proves nothing."""
        if self.route.embedder is None:
            return self
        return replace(self, built=self._chords(), points=None)

    @cached_property
    def interleaving(self) -> Interleaving:
        pairs, route = Pairs.of(self.built, self.bounds), self.route
        return self.hypotheses.interleaving(pairs, self.delta, route.max_degree, route.model == "cech")

    @cached_property
    def rungs(self) -> Rungs:
        return self.rule(self.interleaving)

    @cached_property
    def failure(self) -> Failure | None:
        return self.interleaving.check(self.rungs)

    def failure_at(self, delta: float) -> Failure | None:
        return failure_at(self.interleaving, self.rule, delta)

    def complex(self, max_radius: float) -> FilteredComplex:
        """Its simplices are not listed until they are needed."""
        graph = Graph.of_matrix(self.built, max_radius, self.points, self.route.budget)
        return FilteredComplex(graph, self.route.max_degree + 1, self.route.model)

    @property
    def rule(self) -> Rule:
        if self.route.radii == "measured":
            return measured_rungs
        return partial(
            paper_rungs, g=partial(constants.g, c1=constants.c1_of(self.hypotheses.reach), c2=self._c2)
        )

    def paper_constants(self) -> Constants:
        c1, c2, sigma = constants.c1_of(self.hypotheses.reach), self._c2, self.rungs[0].sigma
        rho = constants.rho(self.hypotheses.covering_radius, c1)
        inner, outer = constants.g_inverse(sigma, c1, c2), constants.g(sigma, c1, c2)
        return Constants(c1, c2, self._epsilon, rho, inner, sigma, outer)

    @property
    def _epsilon(self) -> float:
        """The paper needs ε ≤ α. The check does not, and looks at pairs up to 2α."""
        return self.route.epsilon or self.hypotheses.reach * (1 if self.route.radii == "paper" else 2)

    @cached_property
    def _c2(self) -> float:
        diameter = self.longest + 2 * min(self.hypotheses.covering_radius, pi * self.hypotheses.reach)
        return self.route.c2 or constants.largest_c2(self.hypotheses.reach, diameter)

    def _chords(self) -> Floats:
        entries = self.bounds.entries
        if self.hypotheses.kind != "geodesic":
            return entries
        return np.where(entries < inf, least_chord(entries, self.hypotheses.reach), inf)

    def _program(self) -> Program:
        route, entries = self.route, self.bounds.entries
        gap = 4 * min(self.hypotheses.reach, 100 * self.delta)
        program = Program(entries, self._epsilon, self._c2, gap=gap, solver=route.solver)
        program = replace(program, random_state=route.random_state, budget=route.budget)
        tuned = registry.built_in_name("embedder", route.embedder) == "sdp" and route.radii == "measured"
        if not tuned or route.epsilon or route.c2 or self._epsilon == inf:
            return program
        # The check loses least when near pairs measure φ(d), and far pairs only stay beyond them.
        geodesic = self.hypotheses.kind == "geodesic"
        beyond = least_chord(self._epsilon, self.hypotheses.reach) if geodesic else self._epsilon
        floors = np.where(entries < self._epsilon, 0, beyond)
        return replace(program, targets=self._chords(), floors=floors)
