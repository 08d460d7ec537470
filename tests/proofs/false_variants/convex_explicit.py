from sympy import Rational, log, sqrt

from riskbounds.proofs import le
from riskbounds.proofs.sources.convex import explicit, explicit_dimension
from riskbounds.proofs.sources.convex.notation import m, sigma
from riskbounds.verify.studies.convex import study_explicit


def times(claim, factor):
    return {"printed": le(claim.printed.lhs, claim.printed.rhs * factor)}


def with_less_noise(claim, factor):
    return {"printed": claim.printed.xreplace({sigma: sigma * sqrt(factor)})}


NEARLY = Rational(99, 100)
VARIANTS = {
    claim.id: times(claim, NEARLY)
    for claim in (
        explicit_dimension.moment,
        explicit.concavity,
        explicit.chords,
        explicit.balance,
        explicit.oracle,
    )
} | {
    explicit_dimension.turns.id: times(explicit_dimension.turns, Rational(9, 10)),
    explicit_dimension.logarithms.id: times(explicit_dimension.logarithms, Rational(9, 10)),
    explicit_dimension.dimension.id: {"printed": le(explicit_dimension.delta, log(1 + m))},
    **{
        claim.id: times(claim, Rational(1, 8))
        for claim in (
            explicit.theorem,
            explicit.usual_form,
            explicit.neighbourhood,
            explicit.smooth,
            explicit.rate,
        )
    },
    study_explicit.closed_form.id: times(study_explicit.closed_form, Rational(1, 20)),
    study_explicit.simulated_delta.id: with_less_noise(study_explicit.simulated_delta, 0.25),
    study_explicit.both_sides.id: {"printed": study_explicit.both_sides.printed / 8},
    study_explicit.cycles.id: {"printed": study_explicit.cycles.printed * Rational(3, 2)},
}
