"""Cup products of the surviving classes: (a ∪ b)(v₀ … v_{p+q}) = a(v₀ … v_p)·b(v_p … v_{p+q}).

A product survives too, so its values on the basis of cycles determine it.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tda_embed.arrays import Integers
from tda_embed.classes.basis import Classes
from tda_embed.classes.independence import independent_rows
from tda_embed.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Ring:
    """The cohomology ring up to the certificate's degree, in the basis of `Certificate.cocycles`."""

    classes: Classes

    def cup_rank(self, p: int, q: int) -> int:
        """How many independent products there are. It tells shapes apart whose Betti numbers agree.

        Args:
            p: The degree of the first factor.
            q: The degree of the second.

        Example:
            >>> import tda_embed as te
            >>> distances = te.datasets.flat_torus(100, "even").distances
            >>> torus = te.certify(distances, reach=1, covering_radius=0.45)
            >>> torus.ring.cup_rank(1, 1)  # the two loops together span the surface
            1
        """
        values = self._on_cycles(p, q)
        return len(independent_rows(values.reshape(-1, values.shape[2] or 1), self.classes.field))

    def products(self, p: int, q: int) -> NDArray[Any]:
        """Entry [i, j, k] is the coefficient of class k in the product of class i with class j.

        Entries are residues or, over the reals, exact fractions.

        Args:
            p: The degree of class i.
            q: The degree of class j.

        Example:
            >>> import tda_embed as te
            >>> distances = te.datasets.flat_torus(100, "even").distances
            >>> torus = te.certify(distances, reach=1, covering_radius=0.45)
            >>> torus.ring.products(1, 1)[..., 0].tolist()
            [[0, 1], [1, 0]]
        """
        field, remaining = self.classes.field, self._on_cycles(p, q).astype(object)
        pairing = self._on_cycles(0, p + q).sum(axis=0).astype(object)  # the unit times each class
        coefficients = np.zeros_like(remaining)
        for k, row in enumerate(pairing):  # the pairing is triangular
            inverse = pow(int(row[k]), -1, field) if field else Fraction(1, int(row[k]))
            coefficients[..., k] = remaining[..., k] * inverse
            remaining = remaining - coefficients[..., k, None] * row
            if field:
                coefficients, remaining = coefficients % field, remaining % field
        return coefficients.astype(np.int64) if field else coefficients

    def _on_cycles(self, p: int, q: int) -> NDArray[Any]:
        classes, top = self.classes, self.classes.complex.max_dimension - 1
        if p + q > top:
            raise InputError(
                f"These products have degree {p + q}. Certify with max_degree={p + q}, not {top}."
            )
        counts = len(classes.cocycles(p)), len(classes.cocycles(q))
        size = counts[0] * counts[1] * len(classes.cocycles(p + q))
        classes.complex.graph.budget.require(
            48 * size, f"A table of {size:,} products", "Take one piece at a time"
        )
        table = np.zeros((*counts, len(classes.cocycles(p + q))), object)
        for place, (simplices, coefficients) in enumerate(classes.cycles(p + q) if table.size else []):
            front = classes.values(p, self._faces(simplices, p + q, p, dropping=-1))
            back = classes.values(q, self._faces(simplices, p + q, q, dropping=0))
            used = front.any(axis=0) & back.any(axis=0)  # few, so that Python's exact integers are quick
            table[..., place] = (front[:, used].astype(object) * coefficients[used]) @ back[:, used].T.astype(
                object
            )
        return table % classes.field if classes.field else table

    def _faces(self, simplices: Integers, dimension: int, wanted: int, dropping: int) -> Integers:
        for current in range(dimension, wanted, -1):
            simplices = self.classes.complex.layer(current).facets[simplices, dropping]
        return simplices

    def __repr__(self) -> str:
        top = self.classes.complex.max_dimension - 1
        degrees = [(p, q) for p in range(1, top) for q in range(p, top - p + 1)]
        return f"Ring({', '.join(f'cup_rank({p}, {q}) = {self.cup_rank(p, q)}' for p, q in degrees)})"
