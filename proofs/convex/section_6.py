"""Section 6: a regression function that is not convex."""

from riskbounds.proofs import Claim, Follows

theorem_6_1 = Claim(
    "convex/theorem-6.1", "Theorem 2.1 holds about the convex projection.", check=Follows()
)
concave = Claim(
    "convex/section-6/concave", "A concave truth has a parametric rate.", check=Follows()
)
