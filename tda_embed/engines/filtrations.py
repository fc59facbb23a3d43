"""The protocol for filtration plugins, and the built-in ones."""

from typing import Protocol

from tda_embed.core.claim import Model
from tda_embed.core.ranks.graph import Graph
from tda_embed.engines.deferred import Deferred
from tda_embed.engines.filtered import FilteredComplex
from tda_embed.errors import InputError, PluginError
from tda_embed.input import Points
from tda_embed.runtime import registry


class Filtration(Protocol):
    """Turns a graph into a filtered complex whose diagrams are those of the built-in `model`."""

    @property
    def model(self) -> Model: ...

    def build(self, graph: Graph, max_dimension: int) -> FilteredComplex: ...


class Cech:
    """A simplex enters at the radius of the smallest ball around its vertices."""

    model: Model = "cech"

    def build(self, graph: Graph, max_dimension: int) -> FilteredComplex:
        return FilteredComplex.of(graph, max_dimension, "cech")


class Alpha:
    """The Čech complex of balls that are cut to their Voronoi cells. It is smaller, with the same bars."""

    model: Model = "cech"

    def build(self, graph: Graph, max_dimension: int) -> FilteredComplex:
        if graph.points is None:
            raise InputError("An alpha complex needs coordinates.")
        return FilteredComplex(
            Deferred(Points(graph.points), "alpha", graph.max_radius, max_dimension, graph.budget)
        )


class Rips:
    """A simplex enters at half its longest edge."""

    model: Model = "rips"

    def build(self, graph: Graph, max_dimension: int) -> FilteredComplex:
        return FilteredComplex.of(graph, max_dimension, "rips")


def choose_filtration(
    choice: str | Filtration | type[Filtration] | None, coordinates: bool
) -> str | Filtration | type[Filtration]:
    """None means Čech on coordinates and Rips otherwise."""
    if choice is None:
        return "cech" if coordinates else "rips"
    if model_of(choice) == "cech" and not coordinates:
        raise InputError(
            "A Čech or alpha complex needs coordinates: give points or an embedder, or use filtration='rips'."
        )
    return choice


def model_of(choice: str | Filtration | type[Filtration]) -> Model:
    """The built-in filtration that the choice stands for."""
    model = getattr(registry.resolve("filtration", choice), "model", None)
    if model not in ("cech", "rips"):
        name = registry.name_of("filtration", choice)
        raise PluginError(f"The filtration {name!r} must set `model` to 'cech' or 'rips'.")
    return "cech" if model == "cech" else "rips"


def build_complex(
    graph: Graph, max_dimension: int, filtration: str | Filtration | type[Filtration] | None = None
) -> FilteredComplex:
    """The complex of a filtration given by name or as an object."""
    choice = choose_filtration(filtration, graph.points is not None)
    builder = registry.resolve("filtration", choice)
    with registry.blaming("filtration", choice):
        built = builder.build(graph, max_dimension)
        if not isinstance(built, FilteredComplex) or built.max_dimension < max_dimension:
            raise TypeError(f"build() must return a FilteredComplex up to dimension {max_dimension}")
    return built
