"""What a closed curve or surface is called, from its cohomology ring over Z/2."""

from dataclasses import dataclass

import numpy as np

from tda_embed.classes.independence import independent_rows
from tda_embed.classes.ring import Ring

_ORIENTABLE = {0: "sphere", 1: "torus"}
_NON_ORIENTABLE = {1: "projective plane", 2: "Klein bottle"}


@dataclass(frozen=True)
class Component:
    """One connected piece. `name` is None if its cohomology rules out a closed manifold of that dimension.

    Attributes:
        point: An input index on this piece.
        betti: Its Betti numbers over Z/2.
    """

    name: str | None
    point: int
    betti: tuple[int, ...]
    reason: str

    def __str__(self) -> str:
        return self.name or self.reason


def named_components(ring: Ring, dimension: int, landmarks: list[int]) -> list[Component]:
    """For a ring over Z/2 that reaches at least this dimension."""
    classes, found = ring.classes, []
    homes = [classes.homes(degree) for degree in range(classes.complex.max_dimension)]
    for root in classes.roots():
        betti = tuple(int((each == root).sum()) for each in homes)
        name, reason = None, f"its Betti numbers over Z/2 are {betti}"
        if betti[dimension] == 1 and not any(betti[dimension + 1 :]):
            name = "circle"
            if dimension == 2:
                loops = homes[1] == root
                form = ring.products(1, 1)[loops][:, loops][..., homes[2] == root][..., 0]
                rank = len(independent_rows(form, 2))
                reason += f", and its cup form has rank {rank}"
                name = _surface(betti[1], orientable=not np.diag(form).any()) if rank == betti[1] else None
        verdict = name or f"not a closed {'curve' if dimension == 1 else 'surface'}"
        found.append(Component(name, landmarks[root], betti, f"{verdict}: {reason}"))
    return found


def _surface(loops: int, orientable: bool) -> str:
    """A closed surface is orientable exactly when every class squares to zero."""
    if orientable:
        return _ORIENTABLE.get(loops // 2, f"genus {loops // 2} surface")
    return _NON_ORIENTABLE.get(loops, f"non-orientable genus {loops} surface")
