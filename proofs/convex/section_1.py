"""Section 1: the model and the standing assumptions."""

from riskbounds.proofs import Claim, Follows

sub_gaussian = Claim(
    "convex/section-1/sub-gaussian",
    "The upper bounds hold for sub-Gaussian errors.",
    check=Follows(),
)
