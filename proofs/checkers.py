"""The checkers that need no simulation. Each compares what is printed with what it derives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal
from functools import partial

import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.claims import Check, Checker, Claim, Context, Instance, Outcome
from riskbounds.proofs.deciding.decide import counterexample, decide, narrowed, refutation
from riskbounds.proofs.deciding.intervals import truth_at
from riskbounds.proofs.deciding.roots import power_root, roots_of
from riskbounds.proofs.language.formulas import (
    Formula,
    Point,
    Quantity,
    Statement,
    eq,
    exact,
    ge,
    in_lowest_powers,
    le,
    lt,
    on_sides,
    substitute,
    symbols_of,
    value_at,
)
from riskbounds.proofs.language.typesetting import tex

Steps = Sequence[tuple[str, Formula]]


def _compare(claim: Claim, printed: Formula, derived: Formula, steps: Steps) -> Outcome:
    outcome = decide(Statement(tuple(claim.given), eq(printed, derived)))
    return replace(outcome, derived=derived, steps=steps)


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
    inequality, with only the unknown (or a power of it) on the left. A whole-number unknown is
    solved for as a real number.
    """

    relation: Formula
    unknown: Formula
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        relation, printed = exact(self.relation), claim.printed
        if not isinstance(relation, sympy.Rel):
            raise InputError(f"Solves needs a relation such as eq(a, b), but got {relation}.")
        steps = [*self.steps, (f"Solve for ${tex(self.unknown)}$:", relation)]
        roots = roots_of(relation, self.unknown)
        if len(roots) != 1:
            return Outcome("open", f"sympy found {len(roots)} solutions, not one.", steps=steps)
        if not isinstance(printed, sympy.Rel):
            outcome = _compare(claim, printed, roots[0], steps)
            if outcome.verdict != "proved" or power_root(relation, self.unknown) is not None:
                return outcome
            # sympy's solver may miss a root, or give one that holds only for some parameters.
            x = sympy.Symbol(self.unknown.name, real=True, positive=self.unknown.is_positive)
            same = sympy.Equivalent(substitute(relation, {self.unknown: x}), eq(x, printed))
            if same is sympy.true:
                return outcome
            only = decide(Statement(tuple(claim.given), same))
            return outcome if only.verdict == "proved" else replace(only, steps=steps)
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
        roots = roots_of(rises, x)
        if len(roots) != 1:
            return Outcome("open", f"sympy found {len(roots)} stationary points.", steps=steps)
        outcome = _compare(claim, claim.printed, roots[0], steps)
        if outcome.witness is not None:
            lower = lt(objective.subs(x, roots[0]), objective.subs(x, claim.printed))
            if not truth_at(
                [lower], dict.fromkeys(lower.free_symbols, sympy.S.One) | outcome.witness
            ):
                return Outcome("open", "The one stationary point is no minimum.", steps=steps)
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
        digits, value = claim.printed, exact(self.value)
        if not isinstance(digits, Decimal):  # A float forgets its trailing zeros.
            raise InputError('RoundsTo needs the digits as printed, such as Decimal("3.10").')
        half_unit = sympy.Integer(10) ** digits.as_tuple().exponent / 2
        error = sympy.Abs(value - sympy.Rational(str(digits)), evaluate=False)
        outcome = decide(Statement((), le(error, half_unit)))
        derived = value.evalf(len(digits.as_tuple().digits) + 4)
        return replace(outcome, derived=derived, steps=[*self.steps, ("The exact value:", value)])


@dataclass(frozen=True)
class Holds(Check):
    """The hypotheses imply the printed relation, for all values of the symbols.

    Attributes:
        using: Earlier claims that the proof may draw on, each as `claim.at(values)`.
        family: Values that narrow the search for a counterexample to a family of examples. A
            `Quantity` is replaced by its value there, or by a bound that favours the claim.
        witness: A known counterexample, to be confirmed beside the search's own.
        steps: The argument, as sentences with formulas; also why the family is legitimate.
        facts: What the prose in the claim's `assumes` shows, each under a sentence.
        change: New variables in which the proof is easy. They must reach every old value.
    """

    _: KW_ONLY
    using: Sequence[Instance] = ()
    family: Mapping[Formula, Formula] = field(default_factory=dict)
    witness: Mapping[Formula, Formula] | None = None
    steps: Steps = ()
    facts: Steps = ()
    change: Mapping[Formula, Formula] = field(default_factory=dict)

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        if self.facts and not claim.assumes:
            return Outcome("open", "It draws on facts for which no argument is given.")
        statement = Statement(tuple(claim.given), claim.printed)
        if self.family or self.witness:
            found = counterexample(narrowed(statement, self.family), self.witness)
            if found:
                return replace(found, steps=[*self.steps, *found.steps])
        known = [exact(fact) for _, fact in self.facts] + [i.statement for i in self.using]
        if not (self.facts or self.change):
            outcome = decide(statement, known)
            return replace(outcome, steps=[*self.steps, *outcome.steps])

        def changed(formula: Formula) -> Formula:
            return in_lowest_powers(_with(formula, self.change))

        statement = Statement(tuple(map(changed, claim.given)), changed(claim.printed))
        outcome = decide(statement, [*map(changed, known)])
        if outcome.verdict == "proved":
            outcome = Outcome("proved", "z3 deduces it from its steps and the claims that it uses.")
        # The facts are shown in the new variables, with each quantity under its own name.
        change = {old: new for old, new in self.change.items() if not isinstance(old, Quantity)}
        steps = [("Change variables by", eq(old, new)) for old, new in change.items() if self.facts]
        steps += [(text, _with(fact, change)) for text, fact in self.facts]
        return replace(outcome, steps=[*self.steps, *steps])


def _with(formula: Formula, values: Mapping[Formula, Formula]) -> Formula:
    return on_sides(formula, lambda side: side.xreplace(values))


@dataclass(frozen=True)
class Satisfies:
    """The printed expression meets conditions that determine it: a recurrence and its start, say.

    `conditions` takes that expression, and gives each condition as a sentence and a relation.
    """

    conditions: Callable[[Formula], Sequence[tuple[str, Formula]]]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        steps = self.conditions(claim.printed)
        outcomes = [decide(Statement(tuple(claim.given), relation)) for _, relation in steps]
        for verdict in ("refuted", "open", "supported"):
            for outcome in outcomes:
                if outcome.verdict == verdict:
                    return replace(outcome, steps=steps)
        return Outcome("proved", f"Each of the {len(steps)} conditions is proved.", steps=steps)


@dataclass(frozen=True)
class Examples:
    """Tries the printed relation on examples, and seeks no proof.

    It can refute. Otherwise the claim stays `open`, since a few examples say little. `family` is
    as in `Holds`. Or `points` gives exact examples, each with a value for every symbol.
    """

    family: Mapping[Formula, Formula] = field(default_factory=dict)
    steps: Steps = ()
    _: KW_ONLY
    points: Callable[[], Sequence[Point]] | None = None
    equals: Formula = None
    """If given, the relation tried is that the printed expression equals this."""

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        relation = claim.printed if self.equals is None else eq(claim.printed, self.equals)
        if self.points:
            return replace(_at_examples(relation, self.points()), steps=self.steps)
        outcome = counterexample(
            narrowed(Statement(tuple(claim.given), relation), self.family), None
        )
        outcome = outcome or Outcome("open", "A family of examples gave no counterexample.")
        return replace(outcome, steps=self.steps)


def _at_examples(relation: Formula, examples: Sequence[Point]) -> Outcome:
    held = 0
    for example in examples:
        point = {symbol: example[symbol] for symbol in symbols_of([relation])}
        holds = truth_at([on_sides(relation, partial(value_at, point=point))], {})
        if holds is False:
            return refutation(Statement((), relation), point)
        held += bool(holds)
    return Outcome("open", f"It holds in {held} of {len(examples)} exact examples.")


@dataclass(frozen=True)
class Follows:
    """The claim follows from what it `uses`, by the argument that it `assumes`.

    It is `derived` at best, and only when it rests on a computation that holds. `test` tries it on
    examples, and can refute it.
    """

    steps: Steps = ()
    test: Checker | None = None

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        outcome = Outcome("derived", "It follows from its premises by argument.", steps=self.steps)
        return _tested(outcome, self.test, claim, context)


@dataclass(frozen=True)
class Cited:
    """Someone else's result. `test` tries it on small cases, and can refute it."""

    reference: str
    test: Checker | None = None

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        outcome = Outcome("cited", f"Taken from {self.reference}.")
        return _tested(outcome, self.test, claim, context)


def _tested(outcome: Outcome, test: Checker | None, claim: Claim, context: Context) -> Outcome:
    if test is None:
        return outcome
    tested = test(claim, context)
    if tested.verdict == "refuted":
        return tested
    evidence, steps = f"{outcome.evidence} {tested.evidence}", [*outcome.steps, *tested.steps]
    return replace(tested, verdict=outcome.verdict, evidence=evidence, steps=steps)
