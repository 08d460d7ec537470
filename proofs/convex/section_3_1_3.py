"""Section 3.1.3: the entropy of the ball around zero."""

from riskbounds.proofs import Claim, Follows

eq_8_repair = Claim(
    "convex/eq-8/repair", "The entropy of the ball around zero.", check=Follows(), origin="added"
)
eq_8 = Claim(
    "convex/eq-8", "The entropy of the ball around zero.", check=Follows(), repair=eq_8_repair
)
