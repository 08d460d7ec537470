"""The checkers that need no simulation. Each compares what is printed with what it derives."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal

import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.claims import Check, Checker, Claim, Context, Instance, Outcome
from riskbounds.proofs.deciding.changes import reaches
from riskbounds.proofs.deciding.decide import counterexample, decide
from riskbounds.proofs.deciding.goals import Scope
from riskbounds.proofs.deciding.orders import constants_of
from riskbounds.proofs.deciding.points import bounds, breaks, truth_at
from riskbounds.proofs.deciding.prover import Prover
from riskbounds.proofs.deciding.witnesses import refutation
from riskbounds.proofs.language.domains import certainly
from riskbounds.proofs.language.formulas import (
    BINDERS,
    Formula,
    Point,
    Quantity,
    Statement,
    Unspecified,
    eq,
    exact,
    in_lowest_powers,
    le,
    put,
    symbols_of,
    unbound,
)
from riskbounds.proofs.verdicts import STRENGTH

Steps = Sequence[tuple[str, Formula]]


def _compare(claim: Claim, printed: Formula, derived: Formula) -> Outcome:
    return decide(Statement(tuple(claim.given), eq(printed, derived)))


def all_of(outcomes: Iterable[Outcome]) -> Outcome:
    """The first refutation, or else the weakest outcome, with the evidence of all if they hold."""
    found = []
    for outcome in outcomes:
        if outcome.verdict == "refuted":
            return outcome
        found.append(outcome)
    weakest = min(found, key=lambda outcome: STRENGTH.index(outcome.verdict))
    evidence = " ".join(dict.fromkeys(outcome.evidence for outcome in found))
    return replace(weakest, evidence=evidence) if weakest.verdict == "proved" else weakest


def neat(formula: Formula, given: Sequence[Formula]) -> Formula:
    """sympy's simplest form of the formula, if it can be shown to be the same."""
    if formula.has(*BINDERS, sympy.Derivative, sympy.Indexed):
        return formula
    simple = sympy.simplify(formula)
    is_same = simple == formula or Scope(Prover()).assuming(*given).shows(eq(simple, formula))
    return simple if is_same else formula


@dataclass(frozen=True)
class Equals:
    """The printed expression equals `derived`, which is built from the earlier steps.

    Args:
        derived: An expression; or a function of no arguments, to put off a slow derivation.
        steps: Sentences, each with a formula or None, to show in the report.
    """

    derived: Formula | Callable[[], Formula]
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        is_late = callable(self.derived) and not isinstance(self.derived, sympy.Basic)
        derived = exact(self.derived() if is_late else self.derived)
        outcome = _compare(claim, claim.printed, derived)
        derived = neat(derived, claim.given) if outcome.verdict == "refuted" else derived
        return replace(outcome, derived=derived, steps=[*self.steps, *outcome.steps])


@dataclass(frozen=True)
class RoundsTo:
    """The printed `Decimal` is `value`, to the digits printed.

    Args:
        value: The exact expression.
        steps: Sentences, each with a formula or None, to show in the report.
    """

    value: Formula
    steps: Steps = ()

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        digits, value = claim.printed, exact(self.value)
        if not isinstance(digits, Decimal):  # A float forgets its trailing zeros.
            raise InputError('RoundsTo needs the digits as printed, such as Decimal("3.10").')
        half_unit = sympy.Integer(10) ** digits.as_tuple().exponent / 2
        error = sympy.Abs(value - sympy.Rational(str(digits)), evaluate=False)
        outcome = decide(Statement(tuple(claim.given), le(error, half_unit)))
        derived = None
        if ends := None if value.free_symbols else bounds(unbound(value)):
            derived = ends[0].evalf(len(digits.as_tuple().digits) + 4)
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
        change: New variables in which the proof is easy. It is checked that they reach every
            old value.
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
        statement = claim.statement
        if self.family or self.witness:
            found = counterexample(statement, self.family, self.witness)
            if found:
                return replace(found, steps=[*self.steps, *found.steps])
        known = [exact(fact) for _, fact in self.facts] + _apart(self.using)
        if not (self.facts or self.change):
            outcome = decide(statement, known)
            return replace(outcome, steps=[*self.steps, *outcome.steps])

        new = {old: exact(value) for old, value in self.change.items()}
        if not reaches(new, claim.given, symbols_of([*claim.given, claim.printed, *known])):
            return Outcome("open", "The change of variables was not shown to reach every value.")

        def changed(formula: Formula) -> Formula:
            return in_lowest_powers(put(formula, new))

        given, conclusion = tuple(map(changed, claim.given)), changed(certainly(claim.printed))
        outcome = decide(Statement(given, conclusion), [*map(changed, known)])
        if outcome.verdict == "proved":
            outcome = Outcome("proved", "It is deduced from its steps and the claims that it uses.")
        elif outcome.verdict == "refuted":  # New variables may also reach values that are not old.
            outcome = counterexample(statement) or Outcome("open", "It fails in the new variables.")
        # The facts are shown in the new variables, with each quantity under its own name.
        change = {old: value for old, value in new.items() if not isinstance(old, Quantity)}
        steps = [("Change variables by", eq(*pair)) for pair in change.items() if self.facts]
        steps += [(text, put(fact, change)) for text, fact in self.facts]
        return replace(outcome, steps=[*self.steps, *steps])


def _apart(instances: Sequence[Instance]) -> list[Formula]:
    """Their statements. Two claims share no unspecified constant, even if they name it alike."""
    owners: dict[Formula, list[Claim]] = defaultdict(list)
    statements = []
    for claim, statement in instances:
        names = {}
        for constant in constants_of(statement):
            owners[constant] += [claim] * (claim not in owners[constant])
            name = constant.name + "''" * owners[constant].index(claim)
            names[constant] = Unspecified(name, constant.depends_on, positive=True)
        statements.append(put(statement, names))
    return statements


@dataclass(frozen=True)
class Satisfies:
    """The printed expression meets conditions that determine it: a recurrence and its start, say.

    `conditions` takes that expression, and gives each condition as a sentence and a relation.
    """

    conditions: Callable[[Formula], Sequence[tuple[str, Formula]]]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        steps = self.conditions(claim.printed)
        outcome = all_of(decide(Statement(tuple(claim.given), relation)) for _, relation in steps)
        if outcome.verdict == "proved":
            outcome = Outcome("proved", f"Each of the {len(steps)} conditions is proved.")
        return replace(outcome, steps=steps)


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
            return replace(
                _at_examples(Statement(tuple(claim.given), relation), self.points()),
                steps=self.steps,
            )
        outcome = counterexample(Statement(tuple(claim.given), relation), self.family)
        outcome = outcome or Outcome("open", "A family of examples gave no counterexample.")
        return replace(outcome, steps=self.steps)


def _at_examples(statement: Statement, examples: Sequence[Point]) -> Outcome:
    held = 0
    for example in examples:
        point = {symbol: example.get(symbol, sympy.S.One) for symbol in statement.symbols}
        if breaks(statement, point):
            return refutation(statement, point)
        held += bool(truth_at([statement.conclusion], point))
    return Outcome("open", f"It holds in {held} of {len(examples)} exact examples.")


@dataclass(frozen=True)
class Follows:
    """The claim follows from what it `uses`, by the argument that it `assumes`.

    It is `derived` at best, and only when it rests on a computation that holds.

    Args:
        steps: Sentences, each with a formula or None, to show in the report.
        test: A checker that tries it on examples, and can refute it.
    """

    steps: Steps = ()
    test: Checker | None = None

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        outcome = Outcome("derived", "It follows from its premises by argument.", steps=self.steps)
        if claim.printed is not None or claim.lead:
            unchecked = "was only tried on examples" if self.test else "was not checked"
            outcome = replace(outcome, evidence=f"{outcome.evidence} Its formula {unchecked}.")
        return _tested(outcome, self.test, claim, context)


@dataclass(frozen=True)
class Cited:
    """Someone else's result.

    Args:
        reference: Who proved it, and where.
        test: A checker that tries it on small cases, and can refute it.
    """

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
