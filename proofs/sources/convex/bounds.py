"""The right sides of the paper's upper bounds, without their unknown constant C."""

from sympy import Min, Rational, Symbol, sqrt

from riskbounds.proofs import nonnegative
from riskbounds.proofs.sources.convex.notation import R, k, log_factor, n, sigma

approximation = nonnegative(r"\ell_k") ** 2
infimum = Symbol(
    r"\left[\inf_{\alpha \in \mathcal{P}} \left(\ell^2(\phi_0, \alpha) + "
    r"\frac{\sigma^2 k^{5/4}(\alpha)}{n}\right)\right]",
    positive=True,
)

# What one piecewise affine convex function with k pieces costs. `infimum` is the least cost.
trade_off = approximation + sigma**2 * k ** Rational(5, 4) / n
smooth_rate = (sigma**2 * sqrt(R) / n) ** Rational(4, 5)

bound_2_1 = log_factor ** Rational(5, 4) * Min(smooth_rate, infimum)  # Also Theorem 6.1's.
bound_2_2 = log_factor * smooth_rate
bound_2_3 = log_factor ** Rational(5, 4) * infimum
least_n = log_factor ** Rational(5, 4) * sigma**2 / R**2

# Remark 2.5 conjectures these in place of the last two bounds.
conjecture_2_2 = smooth_rate
conjecture_2_3 = log_factor * infimum
