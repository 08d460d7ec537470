from sympy import ceiling

from riskbounds.proofs.holder.balancing import bias, d, rate, u, variance

VARIANTS = {
    "holder/rounding": {"printed": ceiling(u) <= 1.99 * u},
    "holder/rounding/bias": {"printed": bias <= 0.99 * rate.printed},
    "holder/rounding/variance": {"printed": variance <= 1.99**d * rate.printed},
}
