from sympy import And, Equivalent, Rational, sqrt

from riskbounds.proofs import ge, gt, le
from riskbounds.proofs.sources.aggregation import benchmarks, comparison, rates
from riskbounds.proofs.sources.aggregation.comparison import C, gap, psi_conv
from riskbounds.proofs.sources.aggregation.notation import (
    B,
    M,
    convex_rate,
    high,
    n,
    selection_rate,
)
from riskbounds.proofs.sources.aggregation.rates import scaled, u


def with_threshold(claim, threshold):
    [bounds] = (side for side in claim.printed.args if side.has(comparison.hull))
    return {"printed": Equivalent(bounds, gt(gap, threshold))}


VARIANTS = {
    benchmarks.bounded.id: {"printed": le(benchmarks.bounded.printed.lhs, 3 * B**2)},
    benchmarks.not_enough.id: {"given": [benchmarks.t < 1]},
    rates.small_order.id: {"printed": ge(rates.small_order.printed.lhs, 1.4 * u)},
    rates.slower.id: {"printed": gt(scaled(high), scaled(1 / sqrt(n)))},
    rates.premium.id: {"printed": ge(rates.premium.printed.lhs, u)},
    rates.costlier.id: {"printed": le(selection_rate, convex_rate)},
    rates.no_jump.id: {"printed": And(rates.no_jump.printed, ge(scaled(high * sqrt(n)), 0.85))},
    rates.drop.id: {"given": [M >= 101, M <= 172]},
    comparison.rule.id: with_threshold(comparison.rule, C * psi_conv),
    comparison.unit_constants.id: with_threshold(comparison.unit_constants, Rational("0.0095")),
    comparison.bernoulli.id: {"printed": le(comparison.bernoulli.printed.lhs, comparison.mu**2)},
    comparison.beyond_any_constant.id: {"given": [sqrt(n) * B**2 >= C]},
    "aggregation/procedures/convex-low": {"printed": selection_rate},
    "aggregation/procedures/convex-high": {"printed": M / n},
    "aggregation/procedures/star-and-q": {"printed": sqrt(selection_rate)},
    "aggregation/procedures/select": {"printed": selection_rate},
    "aggregation/procedures/two-constants": {"printed": 1 / sqrt(n)},
    "aggregation/procedures/map": {"printed": selection_rate / 4},
}
