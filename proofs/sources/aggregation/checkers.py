"""A checker for identities between weighted sums over a dictionary of any size."""

from dataclasses import dataclass, replace

import sympy

from riskbounds.proofs import Claim, Context, Formula, Outcome, eq, le, nonnegative, real
from riskbounds.proofs.checkers import Steps
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.language.formulas import Statement
from riskbounds.proofs.sources.aggregation.notation import M

E = sympy.Function("E")
weight, member = sympy.IndexedBase("lambda"), sympy.IndexedBase("f")
Y = real("Y")


def _in_moments(expr: Formula) -> Formula:
    """Write each Σⱼ λⱼ·p(fⱼ), for a polynomial p, in the moments mₖ = Σⱼ λⱼfⱼᵏ, where m₀ = 1."""

    def reduced(total: Formula) -> Formula:
        j, *ends = total.limits[0]
        x = sympy.Dummy()
        body = sympy.expand(total.function / weight[j]).subs(member[j], x)
        if total.limits[1:] or ends != [1, M] or body.has(j) or not body.is_polynomial(x):
            return total
        terms = sympy.Poly(body, x).terms()
        return sum(factor * (real(f"m_{k}") if k else 1) for (k,), factor in terms)

    return expr.replace(lambda part: isinstance(part, sympy.Sum), reduced)


@dataclass(frozen=True)
class ForEveryDictionary:
    """The printed equation holds for every M, all weights on the simplex and every law of (X, Y).

    It must be linear in expectations, with everything random inside them. Then it holds once it
    does at each outcome, where it is a polynomial identity in the moments of the weights.
    """

    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        sides, t = claim.printed.args, sympy.Dummy()
        pointwise = [side.replace(E, lambda inner: inner) for side in sides]
        outside = [_in_moments(side.replace(E, lambda inner: t)) for side in sides]
        means = claim.printed.atoms(E)
        nested = any(mean.args[0].has(E) for mean in means)
        linear = not means or (not nested and all((side / t).is_number for side in outside))
        left, right = (sympy.expand(_in_moments(side)) for side in pointwise)
        if linear and left == right and not left.has(sympy.Sum):
            moments = (
                "With $m_k = \\sum_j \\lambda_j f_j^k$, at each outcome both sides are",
                left,
            )
            evidence = "In exact algebra the two sides are the same polynomial, whatever $M$ is."
            return Outcome("proved", evidence, steps=[*self.steps, moments])
        # Constant Y and two constant members are one case of the claim.
        share = nonnegative("lambda_1")
        pair = {weight[1]: share, weight[2]: 1 - share, member[1]: real("f_1")}
        cases = (s.subs(M, 2).doit().subs(pair).subs(member[2], real("f_2")) for s in pointwise)
        outcome = decide(Statement((le(share, 1),), eq(*cases)))
        if outcome.verdict == "refuted":
            return replace(outcome, steps=[("Take $M = 2$, with nothing random.", None)])
        return Outcome("open", "It could not be reduced to an identity between moments.")
