"""The theorems that a certificate may rest on. To add one, write its module and list it here."""

from tda_embed.core.theorems.reach import Reach as Reach
from tda_embed.core.theorems.theorem import Theorem as Theorem

THEOREMS: dict[str, type[Theorem]] = {theorem.name: theorem for theorem in [Reach]}
