"""The note on selection and convex aggregation."""

from riskbounds.proofs import Source

source = Source("aggregation", "The note Minimax Comparison of Selection and Convex Aggregation")

MODULES = ["benchmarks", "comparison", "rates"]
