"""The checkers that need no simulation. Each compares what is printed with what it derives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal

import sympy

from riskbounds.proofs.claims import Checker, Claim, Context, Instance, Outcome
from riskbounds.proofs.decide import closed, decide, is_searchable, refutation, values_of
from riskbounds.proofs.formulas import (
    Formula,
    Statement,
    declared,
    eq,
    exact,
    ge,
    le,
    substitute,
    symbols_of,
)
from riskbounds.proofs.intervals import breaks
from riskbounds.proofs.search import search

Steps = Sequence[tuple[str, Formula]]


def _compare(claim: Claim, printed: Formula, derived: Formula, steps: Steps) -> Outcome:
    outcome = decide(Statement(tuple(claim.given), eq(printed, derived)))
    return replace(outcome, derived=derived, steps=steps)


def _roots(equation: Formula, unknown: Formula) -> list[Formula]:
    """The solutions, with a whole-number unknown taken as real."""
    x = sympy.Dummy(positive=True) if unknown.is_positive else sympy.Dummy(real=True)
    ratio = sympy.powsimp(sympy.expand_power_base((equation.lhs / equation.rhs).subs(unknown, x)))
    power = sympy.simplify(x * ratio.diff(x) / ratio) if ratio.is_positive else x
    if not power.has(x) and power != 0:  # sympy's solver is slow on fractional powers.
        return [sympy.simplify(ratio.subs(x, 1) ** (-1 / power))]
    return list(sympy.solve((equation.lhs - equation.rhs).subs(unknown, x), x))


@dataclass(frozen=True)
class Equals:
    """The printed expression equals `derived`, which is built from the earlier steps.

    Give a function of no arguments to put off a slow derivation until the check runs.
    """

    derived: Formula | Callable[[], Formula]
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        is_late = callable(self.derived) and not isinstance(self.derived, sympy.Basic)
        derived = exact(self.derived() if is_late else self.derived)
        outcome = _compare(claim, claim.printed, derived, self.steps)
        return replace(outcome, derived=sympy.simplify(derived))


@dataclass(frozen=True)
class Solves:
    """The claim is `relation`, solved for `unknown`.

    For an equation, `printed` is its one root. For an inequality, `printed` is the equivalent
    inequality, with only the unknown (or a power of it) on the left.
    """

    relation: Formula
    unknown: Formula
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        relation, printed = exact(self.relation), claim.printed
        steps = [*self.steps, (f"Solve for ${sympy.latex(self.unknown)}$:", relation)]
        roots = _roots(relation, self.unknown)
        if len(roots) != 1:
            return Outcome("open", f"sympy found {len(roots)} solutions, not one.", steps=steps)
        if not isinstance(printed, sympy.Rel):
            return _compare(claim, printed, roots[0], steps)
        edge = sympy.simplify(printed.lhs.subs(self.unknown, roots[0]))
        outcome = _compare(claim, printed.rhs, edge, steps)
        if outcome.verdict == "proved" and relation.canonical != printed.canonical:
            # The edge is right. Is the direction?
            both = decide(Statement(tuple(claim.given), sympy.Equivalent(relation, printed)))
            if both.verdict != "proved":
                return replace(both, steps=steps)
        return replace(outcome, derived=printed.func(printed.lhs, edge, evaluate=False))


@dataclass(frozen=True)
class Minimises:
    """The printed expression is where `objective` is least, over all positive `over`."""

    objective: Formula
    over: Formula

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        x = sympy.Symbol(self.over.name, positive=True)
        objective = exact(self.objective).subs(self.over, x)
        slope = objective.diff(x)
        steps = [("The objective:", objective), ("Its slope vanishes where", eq(slope, 0))]
        falling = -sympy.Add(*(term for term in sympy.Add.make_args(slope) if term.is_negative))
        rises = ge(slope + falling, falling)
        roots = _roots(rises, x)
        if len(roots) != 1:
            return Outcome("open", f"sympy found {len(roots)} stationary points.", steps=steps)
        outcome = _compare(claim, claim.printed, roots[0], steps)
        if outcome.verdict != "proved":
            return outcome
        given = tuple(claim.given)
        if decide(Statement(given, sympy.Equivalent(rises, ge(x, roots[0])))).verdict == "proved":
            shape = ("The objective falls before that point and rises after it.", None)
            return replace(outcome, steps=[*steps, shape])
        least = decide(Statement(given, le(objective.subs(x, roots[0]), objective)))
        return replace(least, derived=roots[0], steps=steps)


@dataclass(frozen=True)
class RoundsTo:
    """The printed `Decimal` is `value`, to the digits printed."""

    value: Formula
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        digits, value = Decimal(claim.printed), exact(self.value)
        half_unit = sympy.Integer(10) ** digits.as_tuple().exponent / 2
        error = sympy.Abs(value - sympy.Rational(str(digits)), evaluate=False)
        outcome = decide(Statement((), le(error, half_unit)))
        derived = value.evalf(len(digits.as_tuple().digits) + 4)
        return replace(outcome, derived=derived, steps=[*self.steps, ("The exact value:", value)])


@dataclass(frozen=True)
class Holds:
    """The hypotheses imply the printed relation, for all values of the symbols.

    Attributes:
        using: Earlier claims that the proof may draw on, each as `claim.at(values)`.
        family: Values that narrow the search for a counterexample to a family of examples. A
            `Quantity` is replaced by its value there, or by a bound that favours the claim.
        witness: A known counterexample, to be confirmed beside the search's own.
        steps: The argument, as sentences with formulas; also why the family is legitimate.
    """

    _: KW_ONLY
    using: Sequence[Instance] = ()
    family: Mapping[Formula, Formula] = field(default_factory=dict)
    witness: Mapping[Formula, Formula] | None = None
    steps: Steps = ()

    @property
    def uses(self) -> list[Claim]:
        return [instance.claim for instance in self.using]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        statement = Statement(tuple(claim.given), claim.printed)
        outcome = self._refute(statement) if self.family or self.witness else None
        outcome = outcome or decide(statement, [instance.statement for instance in self.using])
        return replace(outcome, steps=[*self.steps, *outcome.steps])

    def _refute(self, statement: Statement) -> Outcome | None:
        given = [substitute(hypothesis, self.family) for hypothesis in statement.given]
        given += [d for s, value in self.family.items() for d in declared(s, exact(value))]
        narrow = closed(Statement(tuple(given), substitute(statement.conclusion, self.family)))
        if not is_searchable(narrow):
            return None
        own = search(narrow).witness
        if self.witness is not None:
            known = {s: exact(self.witness[s]) for s in symbols_of([*given, narrow.conclusion])}
            if breaks(narrow, known):
                note = (
                    [(f"The search finds a witness of its own: {values_of(own)}.", None)]
                    if own
                    else []
                )
                return replace(refutation(narrow, known), steps=note)
        return None if own is None else refutation(narrow, own)


@dataclass(frozen=True)
class Follows:
    """The claim follows from what it `uses`, by the argument that it `assumes`.

    It is `derived` at best, and only when it rests on a computation that holds.
    """

    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        return Outcome("derived", "It follows from its premises by argument.", steps=self.steps)


@dataclass(frozen=True)
class Cited:
    """Someone else's result. `test` tries it on small cases, and can refute it."""

    reference: str
    test: Checker | None = None

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        evidence = f"Taken from {self.reference}."
        if self.test is None:
            return Outcome("cited", evidence)
        tested = self.test(claim, context)
        if tested.verdict == "refuted":
            return tested
        return replace(tested, verdict="cited", evidence=f"{evidence} {tested.evidence}")
