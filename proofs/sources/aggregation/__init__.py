"""The note on selection and convex aggregation."""

from riskbounds.proofs import Source

source = Source(
    "aggregation",
    "The note Minimax Comparison of Selection and Convex Aggregation",
    "Two points of wording. (i) The note defines selection as putting all the weight on one "
    r"member. Its rate $\log M / n$ is that of competing with the best member, which only a "
    r"procedure that mixes attains: a rule that outputs one member pays order $1/\sqrt{n}$. (ii) "
    "Under “Compare the full guarantees” it subtracts the oracle gap from the convex benchmark. It "
    r"should be from the selection benchmark, as $R_{\mathrm{conv}} = R_{\mathrm{sel}} - \Delta$; "
    "its worked example does so.",
)

MODULES = ["benchmarks", "comparison", "rates"]
