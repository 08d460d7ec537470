"""Section 2: the risk bounds and the remarks on them."""

from riskbounds.proofs import Claim, Follows

theorem_2_1 = Claim(
    "convex/theorem-2.1", "The risk is at most the lesser of two rates.", check=Follows()
)
theorem_2_2 = Claim(
    "convex/theorem-2.2", "The risk is of order $n^{-4/5}$, up to a logarithm.", check=Follows()
)
theorem_2_3 = Claim(
    "convex/theorem-2.3", "The risk adapts to piecewise affine functions.", check=Follows()
)
remark_2_1 = Claim("convex/remark-2.1", "That rate needs no smoothness.", check=Follows())
remark_2_2 = Claim(
    "convex/remark-2.2", "Piecewise affine truths have a parametric rate.", check=Follows()
)
remark_2_4 = Claim("convex/remark-2.4", "The rate depends on the truth.", check=Follows())
no_log = Claim("convex/remark-2.5/no-log", "Theorem 2.2 needs no logarithm.", check=Follows())
single_log = Claim(
    "convex/remark-2.5/single-log", "Theorem 2.3 needs one logarithm.", check=Follows()
)
