from sympy import Rational, ceiling

from riskbounds.proofs import eq, ge, le
from riskbounds.proofs.sources.holder import approximation, averages, conclusion, sharper, truths
from riskbounds.proofs.sources.holder.balancing import bias, constant, rate, u, variance
from riskbounds.proofs.sources.holder.notation import (
    beta,
    d,
    estimation_error,
    m,
    risk,
    squared_bias,
)
from riskbounds.verify.studies.holder import constants, quadrature, simulations


def scaled(claim, factor):
    printed, factor = claim.printed, Rational(str(factor))
    if not printed.is_Relational:
        return {claim.id: {"printed": printed * factor}}
    return {claim.id: {"printed": printed.func(printed.lhs, printed.rhs * factor, evaluate=False)}}


one_more_derivative = {"printed": le(risk, constant.printed * rate.printed.subs(beta, beta + 1))}

VARIANTS = {
    "holder/rounding": {"printed": ceiling(u) <= 1.99 * u},
    "holder/rounding/bias": {"printed": bias <= 0.99 * rate.printed},
    "holder/rounding/variance": {"printed": variance <= 1.99**d * rate.printed},
    "holder/best-m/rounding": {
        "printed": variance <= ((u + Rational(9, 10)) / u) ** d * variance.subs(m, u)
    },
    conclusion.theorem.id: one_more_derivative,
    quadrature.exact_risk.id: one_more_derivative,
    simulations.agreement.id: {"printed": eq(risk, squared_bias + 1.1 * estimation_error)},
    simulations.sweep.id: {"printed": eq(risk, 1.05 * squared_bias + estimation_error)},
    simulations.price.id: {"printed": ge(simulations.price.printed.lhs, 6)},
    **scaled(approximation.terms, 1.001),
    **scaled(approximation.factor, 1.001),
    **scaled(approximation.bias_bound, 0.08),  # The note's constant is 12 times too large here.
    **scaled(averages.basis, 0.999),
    **scaled(averages.second_moment, 0.999),
    **scaled(averages.variance_bound, 0.8),
    **scaled(sharper.sharper_bound, 0.9),
    **scaled(truths.monomial, 1.001),
    **scaled(truths.weierstrass, 0.999),
    **scaled(constants.best_constant, 0.999),
    **scaled(quadrature.exact_sharper, 0.999),
    **scaled(quadrature.bias_order, 0.9),
    **scaled(simulations.under_bound, 0.2),
}
