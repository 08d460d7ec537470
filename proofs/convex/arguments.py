"""A checker for bounds on quantities that no formula gives, such as a minimax risk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy

from riskbounds.proofs import Claim, Context, Examples, Formula, Outcome, eq
from riskbounds.proofs.checkers import Steps
from riskbounds.proofs.claims import Instance
from riskbounds.proofs.decide import decide
from riskbounds.proofs.formulas import Quantity, Statement, exact, on_sides

Values = Mapping[Formula, Formula]


def solved(monomial: Formula, unknown: Formula, value: Formula) -> Formula:
    """The positive `unknown` at which a product of powers equals `value`."""
    factor, power = monomial.as_coeff_exponent(unknown)
    return (value / factor) ** (1 / power)


def _with(formula: Formula, values: Values) -> Formula:
    return on_sides(formula, lambda side: side.xreplace(values))


def _plain(formula: Formula) -> Formula:
    """An equivalent statement, with each comparison of two monomials in its lowest powers."""
    if not formula.is_Relational:
        return formula.func(*map(_plain, formula.args)) if formula.args else formula
    lhs, rhs = (sympy.expand_log(side) for side in formula.args)
    powers = dict(f.as_base_exp() for f in sympy.Mul.make_args(lhs / rhs) if not f.is_number)
    if lhs.is_positive and rhs.is_positive and powers and all(s.is_Symbol for s in powers):
        lhs, rhs = ((lhs / rhs) ** (1 / min(map(abs, powers.values())))).as_numer_denom()
    return formula.func(lhs, rhs, evaluate=False)


@dataclass(frozen=True, kw_only=True)
class Deduced:
    """The printed bound follows, by machine, from earlier claims and from what prose shows.

    Attributes:
        facts: What the prose in the claim's `assumes` shows, each under a sentence.
        using: Earlier claims, as `claim.at(values)`.
        change: New variables in which the deduction is easy. They must reach every old value.
        family: The examples that are searched for a counterexample first, as in `Holds`.
    """

    facts: Steps = ()
    using: Sequence[Instance] = ()
    change: Values = field(default_factory=dict)
    family: Values

    @property
    def uses(self) -> list[Claim]:
        return [instance.claim for instance in self.using]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        if self.facts and not claim.assumes:
            return Outcome("open", "It draws on facts for which no argument is given.")
        if (tried := Examples(self.family)(claim, context)).verdict == "refuted":
            return tried

        def changed(formula: Formula) -> Formula:
            return _plain(_with(formula, self.change))

        known = [exact(fact) for _, fact in self.facts] + [i.statement for i in self.using]
        statement = Statement(tuple(map(changed, claim.given)), changed(claim.printed))
        outcome = decide(statement, [*map(changed, known)])
        if outcome.verdict == "proved":
            outcome = Outcome("proved", "z3 deduces it from its steps and the claims that it uses.")
        return replace(outcome, steps=self._steps())

    def _steps(self) -> Steps:
        """The facts in the new variables, with each quantity under its own name."""
        change = {old: new for old, new in self.change.items() if not isinstance(old, Quantity)}
        steps = [("Change variables by", eq(old, new)) for old, new in change.items() if self.facts]
        return steps + [(text, _with(fact, change)) for text, fact in self.facts]
