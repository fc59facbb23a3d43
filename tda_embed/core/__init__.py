"""Everything that the truth of a certificate depends on, once the entries have been read.

The rest of the package only proposes claims. `decide` alone can call one "certified".
docs/architecture.md gives an order in which to read these modules, and docs/theorem.md the proof.
"""

from tda_embed.core.claim import Claim
from tda_embed.core.decision import Status, Verdict, decide

__all__ = ["Claim", "Status", "Verdict", "decide"]
