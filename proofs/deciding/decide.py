"""From a statement to a verdict: first try to break it, then try to prove it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import mpmath
import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.claims import Outcome
from riskbounds.proofs.deciding import smt
from riskbounds.proofs.deciding.intervals import breaks, prove_on_box, truth_at
from riskbounds.proofs.deciding.search import DECADES, Searched, search
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    Formula,
    Point,
    Quantity,
    Statement,
    Unspecified,
    declared,
    exact,
    on_sides,
    substitute,
    symbols_of,
)
from riskbounds.proofs.language.typesetting import tex

DIGITS = 50


def closed(statement: Statement) -> Statement:
    """The statement with its sums, integrals and derivatives worked out."""
    parts = [
        on_sides(part, lambda side: side.doit())
        for part in (*statement.given, statement.conclusion)
    ]
    return Statement(tuple(parts[:-1]), parts[-1])


def is_searchable(statement: Statement) -> bool:
    return not any(part.has(Quantity) for part in (*statement.given, statement.conclusion))


def values_of(point: Point) -> str:
    """The point in prose."""
    return ", ".join(f"${tex(s)} = {tex(value)}$" for s, value in point.items())


def refutation(statement: Statement, witness: Point) -> Outcome:
    """The outcome for a confirmed witness."""
    evidence = "The hypotheses hold and the conclusion fails" if witness else "It is false"
    if isinstance(statement.conclusion, sympy.Rel):
        left, right = (side.subs(witness).evalf(15) for side in statement.conclusion.args)
        evidence += f": the two sides are {float(left):.6g} and {float(right):.6g}"
    evidence += ". This was confirmed in exact or interval arithmetic."
    return Outcome("refuted", evidence, witness=witness, broken=statement)


def _with_mpmath(expr: Formula, points: list[Point]) -> list[mpmath.mpf]:
    if expr.has(sympy.Sum, sympy.Product, sympy.Integral, sympy.Derivative, sympy.Limit):
        return [mpmath.mpmathify(expr.subs(point).doit().evalf(2 * DIGITS)) for point in points]
    symbols = symbols_of([expr])
    function = sympy.lambdify(symbols, expr, "mpmath", docstring_limit=0)
    return [function(*(mpmath.mpf(p[s].p) / p[s].q for s in symbols)) for p in points]


def _identity(equation: Formula, points: list[Point]) -> bool:
    """Whether sympy reduces the difference to zero, and mpmath agrees at every point."""
    lhs, rhs = (side.doit() for side in equation.args)
    if not (
        sympy.expand(lhs - rhs) == 0
        or sympy.simplify(lhs - rhs) == 0
        or sympy.simplify(sympy.powdenest(sympy.expand_power_base(lhs / rhs))) == 1
    ):
        return False
    with mpmath.workdps(2 * DIGITS):
        tolerance = mpmath.mpf(10) ** -DIGITS
        sides = zip(*(_with_mpmath(side, points) for side in equation.args), strict=True)
        return all(mpmath.almosteq(a, b, tolerance, tolerance) for a, b in sides)


def decide(statement: Statement, facts: Sequence[Formula] = ()) -> Outcome:
    """Refute, prove or support the statement. A proof may also draw on `facts`."""
    original, statement = statement, closed(statement)
    if not isinstance(statement.conclusion, sympy.Rel | sympy.logic.boolalg.BooleanFunction):
        return Outcome(
            "open",
            f"The statement is {statement.conclusion}, which is not a relation. If sympy reduced "
            "it before it could be checked, write it with eq, le, lt, ge or gt.",
        )
    searchable = is_searchable(statement)
    # With an unknown quantity in it, only the hypotheses can be sampled.
    plain = tuple(h for h in statement.given if not h.has(Quantity))
    found = search(statement if searchable else Statement(plain, sympy.true))
    if found.witness is not None:
        return refutation(statement, found.witness)
    if not found.samples:
        return Outcome("open", "No point was found that meets the hypotheses and can be evaluated.")
    return _prove(original, facts, found) or _unproved(statement, found)


def _prove(original: Statement, facts: Sequence[Formula], found: Searched) -> Outcome | None:
    statement = closed(original)
    searchable = is_searchable(statement)
    symbols = symbols_of([*statement.given, statement.conclusion])
    points = [p for p in found.samples if set(p) == set(symbols)]
    is_equation = isinstance(statement.conclusion, sympy.Eq)
    if is_equation and searchable and points and _identity(original.conclusion, points):
        domain = Statement(statement.given, defined(statement.conclusion))
        if domain.conclusion is sympy.true or smt.prove(domain).proved or prove_on_box(domain):
            where = f" at {len(points)} admissible points" if symbols else ""
            return Outcome(
                "proved",
                f"The two sides are identical in exact algebra, and mpmath finds them equal to "
                f"{DIGITS} digits{where}.",
            )
    if not symbols and truth_at([statement.conclusion], {}):
        return Outcome("proved", "It holds in exact or interval arithmetic.")
    facts = [on_sides(fact, lambda side: side.doit()) for fact in facts]
    for hard in (False, True):
        attempt = smt.prove(statement, facts, hard=hard)
        if attempt.proved:
            return Outcome(
                "proved", "A decision procedure (z3) shows that no counterexample exists."
            )
        if searchable and attempt.candidate is not None:
            candidate = {symbol: attempt.candidate.get(symbol, sympy.S.One) for symbol in symbols}
            if breaks(statement, candidate):
                return refutation(statement, candidate)
        if searchable and not (hard or is_equation) and (boxes := prove_on_box(statement)):
            return Outcome(
                "proved", f"Interval arithmetic covers the whole range in {boxes:,} boxes."
            )
    return None


def _unproved(statement: Statement, found: Searched) -> Outcome:
    tried = "Exact algebra, z3 and interval bisection found no proof"
    if not is_searchable(statement) or found.samples == [{}]:
        return Outcome("open", f"{tried}.")
    if statement.conclusion.is_Relational:
        domain = defined(statement.conclusion)
        if domain.args and (gap := search(Statement(statement.given, domain)).witness):
            return Outcome("open", f"It has no real value at {values_of(gap)}. Add a hypothesis.")
    if not any(truth_at([statement.conclusion], point) for point in found.samples):
        return Outcome("open", f"{tried}, and could not decide it at single points either.")
    return Outcome(
        "supported",
        f"{tried}. No counterexample turned up among {found.tried:,} admissible points, edges "
        f"included, with values from about $10^{{-{DECADES}}}$ to $10^{{{DECADES}}}$.",
    )


def narrowed(statement: Statement, family: Mapping[Formula, Formula]) -> Statement:
    """The statement on a family of examples, whose values must respect the declarations."""
    given = [substitute(hypothesis, family) for hypothesis in statement.given]
    given += [d for s, value in family.items() for d in declared(s, exact(value))]
    return closed(Statement(tuple(given), substitute(statement.conclusion, family)))


def counterexample(statement: Statement, known: Mapping[Formula, Formula] | None) -> Outcome | None:
    """A refutation by the `known` witness, or else by the search's own.

    Where constants are unspecified, the witness must break the statement for all their values.
    """
    symbols = symbols_of([*statement.given, statement.conclusion])
    constants = {s: sympy.S.One for s in symbols if isinstance(s, Unspecified)}
    sample = narrowed(statement, constants) if constants else statement
    if not is_searchable(sample):
        return None
    own, free = search(sample).witness, [s for s in symbols if s not in constants]
    points = [] if own is None else [{s: own.get(s, sympy.S.One) for s in free}]
    if known is not None:
        if missing := [str(s) for s in free if s not in known]:
            raise InputError(f"a witness needs a value for every symbol. Add {', '.join(missing)}.")
        points.insert(0, {s: exact(known[s]) for s in free})
    for point in points:
        if not breaks(statement, point | constants):
            continue
        outcome = refutation(statement, point | constants)
        if constants:
            there = narrowed(statement, point)
            fails = sympy.And(*there.given, ~there.conclusion)
            if not smt.prove(Statement((), fails), hard=False).proved:
                continue
            always = "z3 shows that the same holds for every value of the unspecified constant."
            outcome = replace(outcome, evidence=f"{outcome.evidence} {always}")
        if own and point is not points[-1]:
            note = f"The search finds a witness of its own: {values_of(own)}."
            outcome = replace(outcome, steps=[(note, None)])
        return outcome
    return None
