"""The paper on convex least squares. The modules follow its sections."""

from riskbounds.proofs import Source

source = Source(
    "convex",
    "Guntuboyina and Sen, Global risk bounds and adaptation in univariate convex regression "
    "(arXiv 1305.1648)",
    "The text that was audited lacks the appendix. Lemmas 7.1 to 7.5 are reconstructed from how "
    "they are used, so the originals may state hypotheses that this audit has not seen. "
    "Six misprints have no truth value, and so no verdict. (i) The sentence before the proof of "
    "Theorem 3.3 exchanges it with Theorem 3.4. (ii) The $c_1$ in that proof is a new constant, "
    r"not that of (3). (iii) Section 3.1.3 defines $\tilde\phi$ on $[x_2, x_{n-1}]$, but needs it "
    "on $[x_1, x_n]$. (iv) The opening of Section 4 cites Section 3 for Section 2. (v) In Section "
    r"6 the convex projection minimises over $\psi$ a sum written in $\phi$. (vi) The covering "
    r"number in Theorem 6.2 lacks its metric $\ell$. Also, (13) states no range: it holds for "
    r"$\epsilon < B$, and no proof uses it.",
)

MODULES = [
    "section_1",
    "section_2",
    "section_3_0",
    "section_3_1",
    "section_3_1_1",
    "section_3_1_2",
    "section_3_1_2_remark",
    "section_3_1_3",
    "section_3_2",
    "section_3_2_gaps",
    "section_3_2_repair",
    "section_4_0",
    "section_4_1",
    "section_4_2",
    "section_5",
    "section_5_cited",
    "section_5_prose",
    "section_5_repair",
    "section_5_sharper",
    "section_6",
    "section_7_1",
    "section_7_3",
    "section_7_4",
    "section_7_5",
    "explicit_dimension",
    "explicit",
]
