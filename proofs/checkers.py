"""The checkers that need no simulation. Each compares what is printed with what it derives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal

import sympy

from riskbounds.proofs.claims import Checker, Claim, Context, Instance, Outcome
from riskbounds.proofs.decide import counterexample, decide, narrowed
from riskbounds.proofs.formulas import Formula, Statement, eq, exact, ge, le, lt, substitute
from riskbounds.proofs.intervals import truth_at
from riskbounds.proofs.typesetting import tex

Steps = Sequence[tuple[str, Formula]]


def _compare(claim: Claim, printed: Formula, derived: Formula, steps: Steps) -> Outcome:
    outcome = decide(Statement(tuple(claim.given), eq(printed, derived)))
    return replace(outcome, derived=derived, steps=steps)


def _power_root(equation: Formula, unknown: Formula) -> Formula | None:
    """The one root, if the ratio of the sides is a power of a positive unknown."""
    x = sympy.Dummy(positive=True)
    ratio = sympy.powsimp(sympy.expand_power_base((equation.lhs / equation.rhs).subs(unknown, x)))
    if not (unknown.is_positive and ratio.is_positive) or ratio.has(sympy.Piecewise):
        return None
    power = sympy.simplify(x * ratio.diff(x) / ratio)
    return None if power.has(x) or power == 0 else sympy.simplify(ratio.subs(x, 1) ** (-1 / power))


def _roots(equation: Formula, unknown: Formula) -> list[Formula]:
    """The solutions that sympy finds, with a whole-number unknown taken as real."""
    if (root := _power_root(equation, unknown)) is not None:  # sympy is slow on those.
        return [root]
    x = sympy.Dummy(positive=True) if unknown.is_positive else sympy.Dummy(real=True)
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
    inequality, with only the unknown (or a power of it) on the left. A whole-number unknown is
    solved for as a real number.
    """

    relation: Formula
    unknown: Formula
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        relation, printed = exact(self.relation), claim.printed
        if not isinstance(relation, sympy.Rel):
            raise ValueError(f"Solves needs a relation such as eq(a, b), but got {relation}.")
        steps = [*self.steps, (f"Solve for ${tex(self.unknown)}$:", relation)]
        roots = _roots(relation, self.unknown)
        if len(roots) != 1:
            return Outcome("open", f"sympy found {len(roots)} solutions, not one.", steps=steps)
        if not isinstance(printed, sympy.Rel):
            outcome = _compare(claim, printed, roots[0], steps)
            if outcome.verdict != "proved" or _power_root(relation, self.unknown) is not None:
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
        roots = _roots(rises, x)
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
            raise ValueError('RoundsTo needs the digits as printed, such as Decimal("3.10").')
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
        outcome = None
        if self.family or self.witness:
            outcome = counterexample(narrowed(statement, self.family), self.witness)
        outcome = outcome or decide(statement, [instance.statement for instance in self.using])
        return replace(outcome, steps=[*self.steps, *outcome.steps])


@dataclass(frozen=True)
class Examples:
    """Tries the printed relation on a `family`, as `Holds` does, and seeks no proof.

    It can refute. Otherwise the claim stays `open`, since a few examples say little.
    """

    family: Mapping[Formula, Formula]
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        narrow = narrowed(Statement(tuple(claim.given), claim.printed), self.family)
        outcome = counterexample(narrow, None)
        outcome = outcome or Outcome("open", "A family of examples gave no counterexample.")
        return replace(outcome, steps=self.steps)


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
