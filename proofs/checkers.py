"""The checkers that need no simulation. Each compares what is printed with what it derives."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal

import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.claims import Check, Checker, Claim, Context, Instance, Outcome
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.decide import counterexample, decide
from riskbounds.proofs.deciding.goals import Scope
from riskbounds.proofs.deciding.orders import constants_of
from riskbounds.proofs.deciding.points import bounds, truth_at
from riskbounds.proofs.deciding.prover import Prover
from riskbounds.proofs.deciding.roots import roots_of
from riskbounds.proofs.deciding.witnesses import refutation
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    BINDERS,
    Formula,
    Point,
    Quantity,
    Statement,
    Unspecified,
    declared,
    eq,
    exact,
    gt,
    in_lowest_powers,
    le,
    ne,
    put,
    substitute,
    symbols_of,
    unbound,
)
from riskbounds.proofs.language.typesetting import tex
from riskbounds.proofs.verdicts import STRENGTH

Steps = Sequence[tuple[str, Formula]]


def _compare(claim: Claim, printed: Formula, derived: Formula) -> Outcome:
    return decide(Statement(tuple(claim.given), eq(printed, derived)))


def _all_of(outcomes: Iterable[Outcome]) -> Outcome:
    """The first refutation, or else the weakest outcome, with the evidence of all if they hold."""
    found = []
    for outcome in outcomes:
        if outcome.verdict == "refuted":
            return outcome
        found.append(outcome)
    weakest = min(found, key=lambda outcome: STRENGTH.index(outcome.verdict))
    evidence = " ".join(dict.fromkeys(outcome.evidence for outcome in found))
    return replace(weakest, evidence=evidence) if weakest.verdict == "proved" else weakest


def _neat(formula: Formula, given: Sequence[Formula]) -> Formula:
    """sympy's simplest form of the formula, if it can be shown to be the same."""
    if formula.has(*BINDERS, sympy.Derivative, sympy.Indexed):
        return formula
    simple = sympy.simplify(formula)
    is_same = simple == formula or Scope(Prover()).assuming(*given).shows(eq(simple, formula))
    return simple if is_same else formula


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
        outcome = _compare(claim, claim.printed, derived)
        derived = _neat(derived, claim.given) if outcome.verdict == "refuted" else derived
        return replace(outcome, derived=derived, steps=[*self.steps, *outcome.steps])


@dataclass(frozen=True)
class Solves:
    """The claim is `relation`, solved for `unknown`.

    For an equation, `printed` is its one root among the values that the hypotheses allow; a
    whole-number unknown is then taken as real. For an inequality, `printed` is an equivalent one.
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
            outcome = _all_of(_is_the_root(given, eq(*real.args), x, printed, roots))
            derived = roots[0] if len(roots) == 1 else None
        else:
            outcome = _equivalent(given, real, substitute(printed, {self.unknown: x}))
            if outcome.verdict != "proved" and x != self.unknown:
                outcome = _equivalent(tuple(claim.given), relation, printed)
            derived = None
            if len(roots) == 1 and printed.is_Relational and not printed.rhs.has(self.unknown):
                edge = _neat(put(printed.lhs, {self.unknown: roots[0]}), given)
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
    """The printed expression is where `objective` is least, over the admissible positive `over`."""

    objective: Formula
    over: Formula

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        x, best = sympy.Symbol(self.over.name, positive=True), claim.printed
        objective = substitute(exact(self.objective), {self.over: x})
        given = tuple(substitute(h, {self.over: x}) for h in claim.given)

        def check(place: Formula) -> Outcome:
            feasible = sympy.And(
                gt(place, 0), *(substitute(h, {x: place}) for h in given if h.has(x))
            )
            least = le(substitute(objective, {x: place}), objective)
            return _all_of(decide(Statement(given, part)) for part in (feasible, least))

        outcome, derived = check(best), None
        if outcome.verdict == "refuted" and (slope := derivative(objective, x)):
            guesses = roots_of(slope[0], x)
            derived = next((g for g in guesses if check(g).verdict == "proved"), None)
        steps = [("The objective:", objective), *outcome.steps]
        return replace(outcome, derived=derived, steps=steps)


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
        statement = claim.statement
        if self.family or self.witness:
            found = counterexample(statement, self.family, self.witness)
            if found:
                return replace(found, steps=[*self.steps, *found.steps])
        known = [exact(fact) for _, fact in self.facts] + _apart(self.using)
        if not (self.facts or self.change):
            outcome = decide(statement, known)
            return replace(outcome, steps=[*self.steps, *outcome.steps])

        def changed(formula: Formula) -> Formula:
            return in_lowest_powers(_with(formula, self.change))

        statement = Statement(tuple(map(changed, claim.given)), changed(claim.printed))
        outcome = decide(statement, [*map(changed, known)])
        if outcome.verdict == "proved":
            outcome = Outcome("proved", "It is deduced from its steps and the claims that it uses.")
        # The facts are shown in the new variables, with each quantity under its own name.
        change = {old: new for old, new in self.change.items() if not isinstance(old, Quantity)}
        steps = [("Change variables by", eq(old, new)) for old, new in change.items() if self.facts]
        steps += [(text, _with(fact, change)) for text, fact in self.facts]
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


def _with(formula: Formula, values: Mapping[Formula, Formula]) -> Formula:
    return put(formula, {old: exact(new) for old, new in values.items()})


@dataclass(frozen=True)
class Satisfies:
    """The printed expression meets conditions that determine it: a recurrence and its start, say.

    `conditions` takes that expression, and gives each condition as a sentence and a relation.
    """

    conditions: Callable[[Formula], Sequence[tuple[str, Formula]]]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        steps = self.conditions(claim.printed)
        outcome = _all_of(decide(Statement(tuple(claim.given), relation)) for _, relation in steps)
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
            return replace(_at_examples(relation, self.points()), steps=self.steps)
        outcome = counterexample(Statement(tuple(claim.given), relation), self.family)
        outcome = outcome or Outcome("open", "A family of examples gave no counterexample.")
        return replace(outcome, steps=self.steps)


def _at_examples(relation: Formula, examples: Sequence[Point]) -> Outcome:
    held = 0
    for example in examples:
        point = {symbol: example[symbol] for symbol in symbols_of([relation])}
        holds = truth_at([relation], point)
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
        if claim.printed is not None or claim.lead:
            unchecked = "was only tried on examples" if self.test else "was not checked"
            outcome = replace(outcome, evidence=f"{outcome.evidence} Its formula {unchecked}.")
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
