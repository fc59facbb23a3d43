"""Diagrams from a simplex tree of GUDHI."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from tda_embed.arrays import Floats

if TYPE_CHECKING:
    from gudhi import SimplexTree

TREE_BYTES = 200  # per simplex of GUDHI's tree, with our own list beside it


def gudhi_obstacle(field: int) -> str | None:
    if find_spec("gudhi") is None:
        return "it is not installed"
    return None if 0 < field <= 46_337 else "it computes over primes up to 46,337"


def tree_diagrams(tree: "SimplexTree", max_dimension: int, field: int) -> list[Floats]:
    # GUDHI leaves out the tree's top degree, which is right only if the tree was cut off there.
    tree.compute_persistence(field, persistence_dim_max=tree.dimension() < max_dimension)
    return [tree.persistence_intervals_in_dimension(degree) for degree in range(max_dimension)]
