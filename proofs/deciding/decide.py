"""From a statement to a verdict: first try to break it, then try to prove it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy
from sympy.logic.boolalg import BooleanFunction

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.claims import Outcome, OutOfTime
from riskbounds.proofs.deciding import orders, paths, sequences, sums_of_terms
from riskbounds.proofs.deciding.algebra import outermost
from riskbounds.proofs.deciding.goals import Proof, Scope
from riskbounds.proofs.deciding.points import breaks, obstacle
from riskbounds.proofs.deciding.prover import WORK, Prover
from riskbounds.proofs.deciding.search import DECADES, Searched, search
from riskbounds.proofs.deciding.witnesses import refutation, values_of
from riskbounds.proofs.language.domains import certainly, defined
from riskbounds.proofs.language.formulas import (
    RANGED,
    Formula,
    Point,
    Quantity,
    Statement,
    Unspecified,
    declared,
    exact,
    ge,
    gt,
    put,
    substitute,
    unbound,
    without_quadrature,
)
from riskbounds.proofs.language.numbers import NoValue, Unknown
from riskbounds.proofs.language.typesetting import tex

MOST_LINES = 12  # Of a proof, in its evidence. The steps hold a longer one.


@without_quadrature()
def decide(statement: Statement, facts: Sequence[Formula] = (), work: float = WORK) -> Outcome:
    """Refute, prove or support the statement. A proof may also draw on `facts`."""
    if refusal := _refusal(statement):
        return Outcome("open", refusal)
    statement = Statement(tuple(map(unbound, statement.given)), unbound(statement.conclusion))
    facts = [unbound(fact) for fact in facts]
    if statement.has(sympy.Indexed):
        return _of_sequences(statement, facts)
    if any(fact.has(sympy.Indexed) for fact in facts):
        plain = [fact for fact in facts if not fact.has(sympy.Indexed)]
        outcome = decide(statement, plain, work / 10)
        lines = outcome.verdict in ("open", "supported") and sums_of_terms.prove(statement, facts)
        return _proved(lines) if lines else outcome
    if statement.has(Unspecified):
        return _of_order(statement, facts, work)
    return _plainly(statement, facts, Prover(work))


def _refusal(statement: Statement) -> str:
    """Why the statement may not be the one that its author wrote."""
    if not isinstance(statement.conclusion, sympy.Rel | BooleanFunction):
        return (
            f"The statement is {statement.conclusion}, which is not a relation. If sympy reduced "
            "it before it could be checked, write it with eq, le, lt, ge or gt."
        )
    names = [s.name for s in statement.symbols if s.is_Symbol and not s.is_Dummy]
    if twins := [name for name in names if names.count(name) > 1]:
        return f"Two different symbols are named ${tex(sympy.Symbol(twins[0]))}$. Declare it once."
    parts = (*statement.given, statement.conclusion)
    for node in sympy.ordered({node for part in parts for node in part.atoms(*RANGED)}):
        for x, *ends in node.limits:
            if len(ends) < 2:
                return f"The integral over ${tex(x)}$ has no limits."
            is_integral = node.func is sympy.Integral
            scope = Scope(Prover()).assuming(*statement.given)
            lows = (end for end in (ends if is_integral else ends[:1]) if end != sympy.oo)
            leaves = x.is_nonnegative and not all(
                e.is_nonnegative or scope.shows(ge(e, 0)) for e in lows
            )
            if leaves or x.is_nonpositive or (is_integral and x.is_integer):
                return _undeclared(x)
    for node in sympy.ordered({node for part in parts for node in part.atoms(sympy.Limit)}):
        _, x, end, sides = node.args
        stays = end.is_extended_positive or (end == 0 and str(sides) == "+")
        if (x.is_nonnegative and not stays) or x.is_nonpositive or (x.is_integer and end.is_finite):
            return _undeclared(x)
    return ""


def _undeclared(x: Formula) -> str:
    return (
        f"${tex(x)}$ runs outside what is declared of it, and sympy may have used that "
        "declaration while the formula was built. Declare it real."
    )


def is_searchable(statement: Statement) -> bool:
    """A search may not choose a quantity."""
    return not any(type(symbol) is Quantity for symbol in statement.symbols)


def _plainly(statement: Statement, facts: Sequence[Formula], prover: Prover) -> Outcome:
    searchable = not statement.has(Quantity)
    # With an unknown quantity in it, only the hypotheses can be sampled.
    plain = tuple(h for h in statement.given if not h.has(Quantity))
    searched = statement if searchable else Statement(plain, sympy.true)
    # Most true claims have a quick proof, and then a short search is check enough.
    found = search(searched, rounds=0)
    is_clean = found.samples and found.witness is None and not found.doubt
    if is_clean and (lines := prover.settle(statement, facts, quick=True)):
        return _proved(lines)
    found = search(searched)
    if found.witness is not None:
        return refutation(statement, found.witness)
    if not found.samples:
        return Outcome("open", _no_points(plain))
    if found.doubt and isinstance(found.doubt[1], NoValue):
        return _doubtful(*found.doubt)
    try:
        lines = prover.settle(statement, facts, quick=True)
        if searchable and not lines and (far := paths.far_witness(statement, found.samples[0])):
            return refutation(statement, far)
        lines = lines or prover.settle(statement, facts)
    except OutOfTime:
        unproved = _unproved(statement, found) if searchable else Outcome("open", "")
        return replace(unproved, evidence=f"The time ran out. {unproved.evidence}".strip())
    if lines:
        return _proved(lines)
    if not searchable:
        return Outcome("open", f"No proof was found.{_about_quantities(statement)}")
    for candidate in prover.candidates[:3]:
        point = {symbol: candidate.get(symbol, sympy.S.One) for symbol in statement.symbols}
        if breaks(statement, point):
            return refutation(statement, point)
    words = paths.failure(statement, found.samples[:1], statement.symbols)
    return Outcome("refuted", f"It fails {words}") if words else _unproved(statement, found)


def _proved(lines: Proof, lead: str = "") -> Outcome:
    if len(lines) == 1 and not lead:  # The statement itself stands beside the evidence.
        text = lines[0].text
        return Outcome("proved", text.format(*["It" if text.startswith("{}") else "it"] * 2))
    said = [str(line) for line in lines if not line.is_plain]
    if len(said) <= MOST_LINES:
        return Outcome("proved", " ".join([lead, *said]).strip())
    evidence = " ".join([lead, *said[:3], f"The proof has {len(said)} steps in all."]).strip()
    return Outcome("proved", evidence, steps=[(line, None) for line in said])


def _about_quantities(statement: Statement) -> str:
    names = ", ".join(f"${tex(s)}$" for s in statement.symbols if type(s) is Quantity)
    return f" A search may not choose {names}, so it could not be refuted either." if names else ""


def _no_points(given: Sequence[Formula]) -> str:
    for hypothesis in given:
        trouble = obstacle(hypothesis, dict.fromkeys(hypothesis.free_symbols, sympy.S.One))
        if trouble and not isinstance(trouble, NoValue):
            return f"A hypothesis could not be evaluated: {trouble}."
    return "No point was found that meets the hypotheses. They may contradict each other."


def _doubtful(point: Point, trouble: Unknown) -> Outcome:
    where = f" at {values_of(point)}" if point else ""
    if isinstance(trouble, NoValue):
        remedy = " Add a hypothesis." if point else ""
        return Outcome("open", f"It has no real value{where}: {trouble}.{remedy}")
    return Outcome("open", f"It could not be decided{where}: {trouble}.")


def _unproved(statement: Statement, found: Searched) -> Outcome:
    """`supported`, if nothing spoke against the statement."""
    conclusion = statement.conclusion
    domain = defined(conclusion) if conclusion.is_Relational else sympy.true
    if domain.args and (gap := search(Statement(statement.given, domain)).witness) is not None:
        point = found.samples[0] | gap
        if trouble := obstacle(conclusion, point):
            return _doubtful(point, trouble)
    if found.doubt:
        return _doubtful(*found.doubt)
    if not found.agreed:
        return Outcome("open", "No proof was found, and it could not be decided at single points.")
    if not statement.symbols:
        return Outcome("supported", "No proof was found. The sides agree to at least ten digits.")
    reach = f"from about $10^{{-{DECADES}}}$ to $10^{{{DECADES}}}$"
    if any(
        node.func is not sympy.Integral for node in outermost(conclusion) if node.func in RANGED
    ):
        reach += ", in sums of up to some hundreds of terms"
    elif not statement.has(*RANGED):
        reach += f", nor along paths out to $10^{{{paths.DIGITS[-1]}}}$"
    return Outcome(
        "supported",
        "No proof was found. No counterexample turned up among "
        f"{max(found.tried, len(found.samples)):,} admissible points, edges included, "
        f"with values {reach}.",
    )


def _of_order(statement: Statement, facts: Sequence[Formula], most: float) -> Outcome:
    """That some value of each unspecified constant will do."""
    own = orders.constants_of(*statement.given, statement.conclusion)
    if shared := set(own) & set(orders.constants_of(*facts)):  # The lemmas' own values may serve.
        if (outcome := _plainly(statement, facts, Prover(most / 10))).verdict == "proved":
            return outcome
        names = {c: Unspecified(f"{c.name}'", c.depends_on, positive=True) for c in shared}
        facts = [put(fact, names) for fact in facts]
    if is_searchable(statement) and (beaten := _beaten(statement)):
        return beaten
    choices = [values for values in orders.choices(statement, facts) if _serve(statement, values)]
    varies = any(constant.depends_on for constant in own)
    reason = "No value of the unspecified constant was found to serve."
    best = Outcome("open", reason + _about_quantities(statement))
    # Every value gets a short turn, before the least and the roomiest get a long one.
    for turn, work in ((choices, most / 15), (choices[:1] + choices[1:][-1:], most / 2)):
        for values in turn:
            outcome = _plainly(orders.pinned(statement, values), facts, Prover(work))
            outcome = replace(outcome, evidence=f"Take {values_of(values)}. {outcome.evidence}")
            if outcome.verdict == "proved":
                return outcome
            # A finite search says little of "some constant" where it cannot look far out.
            is_telling = outcome.verdict == "supported" and not (varies or statement.has(*RANGED))
            best = outcome if is_telling and best.verdict == "open" else best
        if (varies or turn is not choices) and (lines := orders.by_limit(statement)):
            return _proved(lines, "No value is named.")
    return best


def _serve(statement: Statement, values: Point) -> bool:
    """Whether the values are positive, wherever the hypotheses that they are not in hold."""
    scope = Scope(Prover()).assuming(*(h for h in statement.given if not h.has(*values)))
    return all(scope.shows(gt(value, 0)) for value in values.values())


def _beaten(statement: Statement) -> Outcome | None:
    """A refutation that holds for every value of the constants: at one point, or along a path."""
    own = orders.constants_of(*statement.given, statement.conclusion)
    fixed = {s for constant in own for s in constant.depends_on}
    moving = [s for s in statement.symbols if s not in own and s not in fixed]
    starts = []
    for size in (sympy.Integer(10**4), sympy.Rational(1, 10**4), sympy.S.One):
        found = search(orders.pinned(statement, dict.fromkeys(own, size)))
        if found.witness is not None and (outcome := _at_point(statement, found.witness)):
            return outcome
        starts += [point for point in (found.witness, *found.samples[:2]) if point is not None]
    words = paths.failure(statement, starts, moving)
    return (
        Outcome("refuted", f"Whatever the unspecified constant is, it fails {words}")
        if words
        else None
    )


def _at_point(statement: Statement, point: Point) -> Outcome | None:
    """A refutation, if the point is a counterexample whatever the unspecified constants are."""
    own = orders.constants_of(*statement.given, statement.conclusion)
    point = {s: point.get(s, sympy.S.One) for s in statement.symbols if s not in own}
    witness = point | dict.fromkeys(own, sympy.S.One)
    if not breaks(statement, witness):
        return None
    outcome = refutation(statement, witness)
    if not own:
        return outcome
    fails = [certainly(part) for part in (*statement.given, ~statement.conclusion)]
    if Prover(WORK // 20).settle(Statement((), put(sympy.And(*fails), point))) is None:
        return None
    always = "It is proved that the same holds for every value of the unspecified constant."
    return replace(outcome, evidence=f"{outcome.evidence} {always}")


def _of_sequences(statement: Statement, facts: Sequence[Formula]) -> Outcome:
    general = sequences.of_every_term(statement)
    indices = {j for h in general for j in sequences.indices_of(h)}
    if any(h.free_symbols & indices for h in statement.given if h not in general):
        return Outcome("open", "A hypothesis on a term is about every term. Put none on its index.")
    tried = []
    for sizes, instance in sequences.instances(statement):
        if not sizes:
            return decide(instance, [fact for fact in facts if not fact.has(sympy.Indexed)])
        if not instance.has(Quantity):
            found = search(instance)
            if found.witness is not None:
                outcome = refutation(instance, found.witness)
                return replace(outcome, witness=sizes | (outcome.witness or {}))
            if found.doubt:
                return _doubtful(sizes | found.doubt[0], found.doubt[1])
            tried += [values_of(sizes)] * found.agreed
    case = sequences.with_two_values(statement)
    if case and (refuted := counterexample(case)):
        return replace(
            refuted, evidence=f"Let all terms but the first be equal. {refuted.evidence}"
        )
    if not (tried or statement.has(Quantity)):
        return Outcome("open", "The sequence could not be tried at any small length.")
    own = orders.constants_of(*statement.given, statement.conclusion)
    for size in (1, 4, 1000) if own else (1,):
        values = dict.fromkeys(own, sympy.Integer(size))
        if lines := sums_of_terms.prove(orders.pinned(statement, values), facts):
            return _proved(lines, f"Take {values_of(values)}." if own else "")
    if not tried:
        return Outcome("open", f"No proof was found.{_about_quantities(statement)}")
    return Outcome("supported", f"No proof was found, and no counterexample at {'; '.join(tried)}.")


def narrowed(statement: Statement, family: Mapping[Formula, Formula]) -> Statement:
    """The statement on a family of examples, whose values must be real, and as declared.

    An unspecified constant is not the family's to choose.
    """
    family = {old: exact(new) for old, new in family.items() if not isinstance(old, Unspecified)}
    if not family:
        return Statement(tuple(map(unbound, statement.given)), unbound(statement.conclusion))
    given = [substitute(hypothesis, family) for hypothesis in statement.given]
    given += [d for s, value in family.items() for d in declared(s, value)]
    given += [defined(value) for value in family.values() if defined(value) is not sympy.true]
    return Statement(tuple(given), substitute(statement.conclusion, family))


@without_quadrature()
def counterexample(
    statement: Statement,
    family: Mapping[Formula, Formula] | None = None,
    known: Mapping[Formula, Formula] | None = None,
) -> Outcome | None:
    """A refutation within a `family`: by the `known` witness, or else by the search's own."""
    if _refusal(statement) or _refusal(statement := narrowed(statement, family or {})):
        return None
    if statement.has(sympy.Indexed) or not is_searchable(statement):
        return None
    has_constants = statement.has(Unspecified)
    own = None if has_constants else search(statement).witness
    if known is not None:
        free = [s for s in statement.symbols if not isinstance(s, Unspecified)]
        if missing := [str(s) for s in free if s not in known]:
            raise InputError(f"a witness needs a value for every symbol. Add {', '.join(missing)}.")
        if outcome := _at_point(statement, {s: exact(known[s]) for s in free}):
            note = f"The search finds a witness of its own: {values_of(own or {})}."
            return replace(outcome, steps=[(note, None)] if own else [])
    if has_constants:
        return _beaten(statement)
    return None if own is None else refutation(statement, own)
