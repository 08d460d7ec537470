"""The two oracles, the squared-loss identity, and the example of opposing errors."""

from sympy import And, Min, Rational, Sum, expand

from riskbounds.proofs import (
    Claim,
    Definition,
    Equals,
    Follows,
    Formula,
    Holds,
    counting,
    eq,
    ge,
    le,
    nonnegative,
    real,
)
from riskbounds.proofs.sources.aggregation.checkers import E, ForEveryDictionary, Y, member, weight
from riskbounds.proofs.sources.aggregation.notation import B, M

j, k = counting("j k")
f, g, eta = real("f g eta")
t, variance = nonnegative("t v")
BENCHMARKS = "Two benchmarks, two sources of error"
IDENTITY = "Squared loss makes the oracle gap explicit"
EXAMPLE = "Worked example 1"


def mean(term: Formula, index: Formula = j) -> Formula:
    return Sum(weight[index] * term, (index, 1, M))


mixture = mean(member[k], k)
disagreement = mean((member[j] - mixture) ** 2)

setting = Definition(
    "aggregation/setting",
    "The risk is $R(f) = E(Y - f(X))^2$, with $|Y| \\le B$ and $|f_j(X)| \\le B$. The weights "
    "$\\lambda$ are non-negative and sum to 1.",
    lead=r"f_\lambda =",
    printed=mixture,
    place=BENCHMARKS,
)

oracles = Definition(
    "aggregation/oracles",
    "$R_{\\mathrm{sel}}$ is the least risk of a member, $R_{\\mathrm{conv}}$ the least risk of a "
    "mixture, and $\\Delta$ the first less the second. Selection is defined as aggregation that "
    "puts all the weight on one member.",
    place=BENCHMARKS,
)

bounded = Claim(
    "aggregation/setting/bounded-loss",
    "The loss of a member, or of a mixture of two bounded predictors, is bounded.",
    printed=le((Y - t * f - (1 - t) * g) ** 2, 4 * B**2),
    given=[t <= 1, Y <= B, Y >= -B, f <= B, f >= -B, g <= B, g >= -B],
    check=Holds(),
    place=BENCHMARKS,
)

decomposition = Claim(
    "aggregation/decomposition",
    "Given $X$, the loss is the variance $v$ of $Y$ plus the squared distance from its mean.",
    lead=r"E[(Y - f)^2 \mid X] =",
    printed=variance + (f - eta) ** 2,
    check=Equals(
        expand((Y - f) ** 2).subs(Y**2, variance + eta**2).subs(Y, eta),
        steps=[("Put $v + \\eta^2$ for $Y^2$ and $\\eta$ for $Y$ in", expand((Y - f) ** 2))],
    ),
    place=IDENTITY,
)

first_step = Claim(
    "aggregation/identity/step-1",
    "The proof's first equality, for every $M$: the regression function cancels.",
    printed=eq(
        mean((member[j] - eta) ** 2) - (mixture - eta) ** 2, mean(member[j] ** 2) - mixture**2
    ),
    check=ForEveryDictionary(),
    place=IDENTITY,
)

second_step = Claim(
    "aggregation/identity/step-2",
    "The proof's second equality, for every $M$.",
    printed=eq(first_step.printed.rhs, disagreement),
    check=ForEveryDictionary(),
    place=IDENTITY,
)

identity = Claim(
    "aggregation/identity",
    "For every $M$, the members' mean risk less the mixture's is their expected disagreement.",
    printed=eq(mean(E((Y - member[j]) ** 2)) - E((Y - mixture) ** 2), E(disagreement)),
    check=ForEveryDictionary(),
    place=IDENTITY,
)

attained = Claim(
    "aggregation/oracles/attained",
    "The least risk over the simplex is attained.",
    check=Follows(),
    uses=[identity, bounded],
    assumes=[
        "By the identity the risk is a quadratic in $\\lambda$, with finite coefficients, and a "
        "continuous function has a minimum on a compact set."
    ],
    place=BENCHMARKS,
)

ordered = Claim(
    "aggregation/oracles/ordered",
    "No mixture is worse than the mean of its members' risks, so $\\Delta \\ge 0$; and a larger "
    "dictionary cannot raise $R_{\\mathrm{conv}}$.",
    check=Follows(),
    uses=[identity],
    assumes=[
        "The disagreement is a mean of squares. All the weight on the best member is one of the "
        "mixtures, and so is a zero weight on each new member."
    ],
    place=IDENTITY,
)


def risk(prediction: Formula) -> Formula:
    """In the example, Y = 1."""
    return (1 - prediction) ** 2


def in_example(formula: Formula, share: Formula) -> Formula:
    values = {weight[1]: 1 - share, weight[2]: share, member[1]: 0, member[2]: 2}
    return formula.subs(M, 2).doit().subs(values)


def example(part: str, text: str, lead: str, printed: int, value: Formula, *uses: Claim) -> Claim:
    name = f"aggregation/example-1/{part}"
    return Claim(name, text, printed, lead=lead, check=Equals(value), uses=uses, place=EXAMPLE)


half = Rational(1, 2)
members = [
    example(f"risk-{i}", f"The risk of $f_{i} = {value}$.", f"R(f_{i}) =", 1, risk(value))
    for i, value in ((1, 0), (2, 2))
]
best_member = example(
    "selection",
    "The selection oracle for the members 0 and 2, when $Y = 1$.",
    r"R_{\mathrm{sel}} =",
    1,
    Min(*(claim.printed for claim in members)),
    *members,
)
best_mixture = example(
    "convex",
    "Equal weights have this risk, and no risk is below zero.",
    r"R_{\mathrm{conv}} =",
    0,
    risk(in_example(mixture, half)),
)
example_gap = example(
    "gap",
    "The oracle gap.",
    r"\Delta =",
    1,
    best_member.printed - best_mixture.printed,
    best_member,
    best_mixture,
)
example_disagreement = example(
    "disagreement",
    "The weighted disagreement at equal weights is that gap. This answers the fifth exercise.",
    r"\sum_j \lambda_j (f_j - f_\lambda)^2 =",
    1,
    in_example(disagreement, half),
)

exercise_1 = Claim(
    "aggregation/exercise-1",
    "A strict gap needs members that disagree: the gap is at most the disagreement at the best "
    "weights.",
    check=Follows(),
    uses=[identity, ordered],
    assumes=["A weighted mean of the members' risks is at least $R_{\\mathrm{sel}}$."],
)

not_enough = Claim(
    "aggregation/exercise-1/converse",
    "Disagreement does not make a gap: for $Y = 1$, the members 2 and 3 disagree at every weight "
    "$0 < t < 1$, yet no mixture beats the first.",
    printed=And(ge(risk(2 + t), risk(2)), (1 - t) * risk(2) + t * risk(3) > risk(2 + t)),
    given=[t > 0, t < 1],
    check=Holds(),
    origin="added",
)

exercise_4 = Claim(
    "aggregation/exercise-4",
    "A particular dictionary need not pay the minimax rate: if its members all equal $f$, any "
    "weights have no excess risk. The same holds for $M = 1$.",
    printed=eq(mean(f), f),
    check=ForEveryDictionary(),
)
