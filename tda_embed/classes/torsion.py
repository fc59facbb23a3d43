"""Torsion from the differences between fields, by the universal coefficient theorem.

With t_k the number of cyclic summands of H_k(M; Z) whose order is a power of p:

    β_k(Z/p) = β_k(R) + t_k + t_{k−1}.
"""

from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Torsion:
    """`summands[p][k]` is t_k for the prime p. The fields do not tell which power of p each order is."""

    betti: tuple[int, ...]
    summands: dict[int, tuple[int, ...]]

    @classmethod
    def of(cls, real: tuple[int, ...], modular: dict[int, tuple[int, ...]]) -> "Torsion":
        excess = {
            p: [more - free for more, free in zip(betti, real, strict=True)] for p, betti in modular.items()
        }
        return cls(real, {p: tuple(accumulate(extra, lambda t, e: e - t)) for p, extra in excess.items()})

    def __str__(self) -> str:
        found = [
            f"H{degree} has {count} cyclic summand{'s' * (count != 1)} whose order is a power of {p}"
            for p, counts in self.summands.items()
            for degree, count in enumerate(counts)
            if count
        ]
        clear = [str(p) for p, counts in self.summands.items() if not any(counts)]
        if clear:
            found.append(
                f"there is no p-torsion up to degree {len(self.betti) - 1} for p = {', '.join(clear)}"
            )
        return f"Integer homology has ranks {self.betti}; {'; '.join(found)}."
