"""The checkers of a printed solution: of an equation, an inequality or a minimisation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.checkers import Steps, all_of, neat
from riskbounds.proofs.claims import Claim, Context, Outcome
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.decide import counterexample, decide
from riskbounds.proofs.deciding.roots import roots_of
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    Formula,
    Statement,
    declared,
    eq,
    exact,
    le,
    ne,
    put,
    substitute,
)
from riskbounds.proofs.language.typesetting import tex


@dataclass(frozen=True)
class Solves:
    """The claim is `relation`, solved for `unknown`.

    For an equation, `printed` is its one root among the values that the hypotheses allow; a
    whole-number unknown is then taken as real. For an inequality, `printed` is an equivalent one.

    Args:
        relation: The equation or inequality before it was solved.
        unknown: The symbol that it is solved for.
        steps: Sentences, each with a formula or None, to show in the report.
    """

    relation: Formula
    unknown: Formula
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        relation, printed = exact(self.relation), claim.printed
        if not isinstance(relation, sympy.Rel):
            raise InputError(f"Solves needs a relation such as eq(a, b), but got {relation}.")
        x = _relaxed(self.unknown)
        given = tuple(substitute(h, {self.unknown: x}) for h in claim.given)
        real = substitute(relation, {self.unknown: x})
        roots = roots_of(real.lhs - real.rhs, x)
        if isinstance(printed, sympy.Expr):
            outcome = all_of(_is_the_root(given, eq(*real.args), x, printed, roots))
            derived = roots[0] if len(roots) == 1 else None
        else:
            outcome = _equivalent(given, real, substitute(printed, {self.unknown: x}))
            if outcome.verdict != "proved" and x != self.unknown:
                outcome = _equivalent(tuple(claim.given), relation, printed)
            derived = None
            if len(roots) == 1 and printed.is_Relational and not printed.rhs.has(self.unknown):
                edge = neat(put(printed.lhs, {self.unknown: roots[0]}), given)
                derived = printed.func(printed.lhs, edge, evaluate=False)
        # A guess is shown as the right answer only if it is one.
        if derived is not None and outcome.verdict == "refuted":
            again = replace(claim, printed=derived)
            derived = (
                derived if derived != printed and self(again, context).verdict == "proved" else None
            )
        steps = [*self.steps, (f"Solve for ${tex(self.unknown)}$:", relation), *outcome.steps]
        return replace(
            outcome, derived=derived if outcome.verdict == "refuted" else None, steps=steps
        )


def _relaxed(unknown: Formula) -> Formula:
    if unknown.is_integer or type(unknown) is not sympy.Symbol:
        return sympy.Symbol(
            unknown.name,
            real=True,
            positive=unknown.is_positive,
            nonnegative=unknown.is_nonnegative,
        )
    return unknown


def _equivalent(given: tuple[Formula, ...], a: Formula, b: Formula) -> Outcome:
    same = sympy.Equivalent(a, b)
    if same is sympy.true:
        return Outcome("proved", "The two relations are the same.")
    return decide(Statement(given, same))


def _is_the_root(
    given: tuple[Formula, ...], equation: Formula, x: Formula, root: Formula, guesses: list[Formula]
) -> Iterator[Outcome]:
    others = Statement((*given, defined(equation, "necessary"), ne(x, root)), ne(*equation.args))
    apart = tuple(h for h in given if not h.has(x))
    there = [substitute(h, {x: root}) for h in given if h.has(x)]
    yield decide(Statement((*apart, *there), substitute(equation, {x: root})))
    needed = sympy.And(*declared(x, root), substitute(defined(equation), {x: root}))
    if needed is not sympy.true:
        yield decide(Statement((*apart, *there), needed))
    outcome = decide(others)
    for guess in guesses if outcome.verdict in ("open", "supported") else ():
        outcome = counterexample(others, {x: guess}) or outcome
    yield outcome


@dataclass(frozen=True)
class Minimises:
    """The printed expression is where `objective` is least, over the admissible values of `over`.

    A whole-number `over` is taken as real, unless the printed expression is whole too.

    Args:
        objective: The expression to minimise.
        over: The symbol that varies.
    """

    objective: Formula
    over: Formula

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        best = claim.printed
        if best.has(self.over):
            raise InputError(f"a minimiser over {self.over} cannot hold {self.over} itself.")
        x = (
            self.over
            if best.is_integer and type(self.over) is sympy.Symbol
            else _relaxed(self.over)
        )
        objective = substitute(exact(self.objective), {self.over: x})
        given = tuple(substitute(h, {self.over: x}) for h in claim.given)

        def check(place: Formula) -> Outcome:
            there = (substitute(h, {x: place}) for h in given if h.has(x))
            feasible = sympy.And(eq(place, place), *declared(x, place), *there)
            least = le(substitute(objective, {x: place}), objective)
            return all_of(decide(Statement(given, part)) for part in (feasible, least))

        outcome, derived = check(best), None
        if outcome.verdict == "refuted" and (slope := derivative(objective, x)):
            guesses = roots_of(slope[0], x)
            derived = next((g for g in guesses if check(g).verdict == "proved"), None)
        taken = f", with ${tex(x)}$ taken as real" * (x != self.over)
        steps = [(f"The objective{taken}:", objective), *outcome.steps]
        return replace(outcome, derived=derived, steps=steps)
