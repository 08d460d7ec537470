"""The paper on convex least squares. The modules follow its sections."""

from riskbounds.proofs import Source

source = Source(
    "convex",
    "Guntuboyina and Sen, Global risk bounds and adaptation in univariate convex regression "
    "(arXiv 1305.1648)",
    "The text that was audited lacks the appendix. Lemmas 7.1 to 7.5 are reconstructed from how "
    "they are used, so the originals may state hypotheses that this audit has not seen.",
)
