from sympy import And, E, Min, Rational, log, sqrt

from riskbounds.proofs import ge, gt, le, lt
from riskbounds.proofs.sources.convex import (
    section_1,
    section_2,
    section_3_0,
    section_3_1,
    section_3_1_1,
    section_3_1_2,
    section_3_1_2_remark,
    section_3_1_3,
    section_4_0,
    section_4_1,
    section_4_2,
    section_6,
    section_7_3,
    section_7_4,
)
from riskbounds.proofs.sources.convex.notation import (
    c1,
    c2,
    epsilon,
    log_factor,
    n,
    r,
    sigma,
    some_C,
    some_c,
    width,
)


def tighter(claim, factor=0.99):
    """The larger side shrinks by the factor."""
    relation = claim.printed
    compare = lt if relation.rel_op in ("<", ">") else le
    return {claim.id: {"printed": compare(relation.lts, Rational(str(factor)) * relation.gts)}}


def changed(claim, old, new):
    assert claim.printed.has(old) or any(h.has(old) for h in claim.given)
    given = [hypothesis.xreplace({old: new}) for hypothesis in claim.given]
    return {claim.id: {"printed": claim.printed.xreplace({old: new}), "given": given}}


def without_e(claim):
    """With an unspecified constant no factor matters, but a logarithm that can vanish does."""
    return changed(claim, log_factor, log(n / (2 * c1)))


def stated(claim, printed):
    return {claim.id: {"printed": printed}}


def under(claim, *given):
    return {claim.id: {"given": list(given)}}


s3, s11, s12, s13 = section_3_0, section_3_1_1, section_3_1_2, section_3_1_3
s40, s41, s42, s74 = section_4_0, section_4_1, section_4_2, section_7_4
half = Rational(1, 2)

PARTS = [
    *map(tighter, [section_1.least_log, section_1.usual_log, section_2.combination]),
    *map(without_e, [section_2.theorem_2_1, section_2.theorem_2_2, section_2.theorem_2_3]),
    *map(without_e, [section_2.single_log, section_6.theorem_6_1]),
    *map(without_e, [section_3_1.theorem, s11.eq_8, s11.piece_repair]),
    stated(section_2.no_log, section_2.no_log.printed.lhs <= some_C * (sigma**2 / n) ** 2),
    stated(section_2.smooth_exponent, section_2.balance >= 1.7 * section_2.unit_rate),
    tighter(section_2.much_smaller, 0.85),
    *map(tighter, [s3.least, s3.triple, s3.stride, s3.blocks]),
    stated(s3.curved_repair, s3.gamma >= Min(s3.curved_floor, n ** Rational(5, 2) * r)),
    stated(s3.euclidean_ball, s3.euclidean_ball.printed.lhs <= n * log(1 + 0.9 * r / epsilon)),
    under(s3.slow_growth, epsilon < 1 / r),
    under(s3.large_epsilon_best, epsilon >= 0.99 * r),
    under(s3.large_epsilon, epsilon > 0.99 * r),
    *map(tighter, [s11.squares, s11.larger_ball, s11.one_term, s11.overlap]),
    changed(s11.spacing_repair, s11.least_gap, 1.01 * s11.least_gap),
    under(s11.shorter, width <= 1.01),
    stated(s12.theorem_3_4, s12.bounded <= some_c * sqrt(epsilon / (s12.B * sqrt(width)))),
    stated(s12.eq_14, s12.eq_14.printed * s12.B**half),
    *map(tighter, [s12.remark_3_4, section_3_1_2_remark.separation]),
    stated(
        s12.dyadic, And(lt(2**s12.last * s12.eta, half), lt(half, 2 ** (s12.last + 1) * s12.eta))
    ),
    under(s12.uniform_repair, *s12.in_cell, s12.y <= 0.99),
    stated(s12.few_cells, le(s12.last + 1, log(E / (2 * s12.eta)))),
    changed(s12.theorem_3_3, log(E / (2 * s12.eta)), log(1 / (4 * s12.eta))),
    stated(s13.interior, And(gt(s13.x_2, c1 / n), le(s13.x_last, 1 - c1 / n))),
    *map(tighter, [s13.inner_repair, s13.norm, s13.with_ends, s13.disc]),
    tighter(s13.inner_large_n, Rational(96, 100)),
    under(s13.unit_interval, s13.span <= 1.01),
    tighter(s13.log_bound, Rational(1, 4)),
    changed(s13.log_best, Rational(805, 1000), Rational(8047, 10000)),
    under(s40.decreasing, s40.stretch >= 0.99),
    *map(tighter, [s40.terms, s40.first_term]),
    tighter(s40.expectation, Rational(9, 10)),
    *map(tighter, [s41.simpler, s41.eq_27]),
    *map(tighter, [s42.monotone, s42.few_pieces, s42.crossing, s42.halving, s42.every_cost]),
    *map(tighter, [s42.at_delta, s42.small_error, s42.constant, s42.eq_5]),
    tighter(s42.floor_repair, Rational(4, 5)),
    *map(tighter, [section_6.eq_37, section_6.basic, section_7_3.both_signs, section_7_3.best]),
    tighter(section_7_3.lemma, Rational(2, 5)),
    stated(s74.cell_bounds, ge(s74.cell.printed, s74.h * (s74.p**2 + s74.q**2) / 5.9)),
    stated(s74.lemma, And(s74.integral / c2 <= s74.loss, s74.loss <= 0.99 * s74.upper)),
    *(tighter(claim, Rational(96, 100)) for claim in (s74.two_cells, s74.five_points)),
]
VARIANTS = {name: fields for part in PARTS for name, fields in part.items()}
