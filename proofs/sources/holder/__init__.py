"""The note on the Hölder rate."""

from riskbounds.proofs import Source

source = Source(
    "holder",
    "The note The Hölder L2 Minimax Upper Rate",
    "The text that was audited lacks its displayed formulas and worked examples. They are "
    "reconstructed from the prose around them.",
)

MODULES = ["approximation", "averages", "balancing", "conclusion", "notation", "sharper", "truths"]
