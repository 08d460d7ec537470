"""Proof by a closed form of a sum, an integral or a limit. sympy guesses it, and it is verified."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import sympy

from riskbounds.proofs.deciding.algebra import (
    aligned,
    canonical,
    factors,
    outermost,
    tidy,
    vanishes,
)
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.existence import in_order, inside, is_real
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.ranges import value_towards
from riskbounds.proofs.deciding.roots import quick_roots
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    BINDERS,
    DELICATE,
    KINKED,
    Formula,
    eq,
    ge,
    gt,
    le,
    lt,
    opened,
    put,
)
from riskbounds.proofs.language.functions import FUNCTIONS
from riskbounds.proofs.language.limits import Undecided, limit_of

MOST_WRITTEN_OUT = 40
_ELEMENTARY = (*FUNCTIONS, sympy.harmonic, sympy.binomial)


def by_limits(scope: Scope, claim: Formula) -> Proof | None:
    """Work out the claim's limits and derivatives."""
    values = {}
    for node in outermost(claim):
        if node.func is sympy.Derivative and not node.expr.has(*BINDERS, *DELICATE):
            values[node] = node.expr.diff(*node.variable_count)
        elif node.func is sympy.Limit:
            try:
                values[node] = limit_of(node, scope.sign)
            except Undecided:
                return None
    worked = put(claim, values)
    if worked.has(sympy.Limit, sympy.Derivative) or not scope.prove(defined(claim)):
        return None
    found = scope.prove(worked, cost=0)
    return found and tuple(proof("{}.", eq(*pair))[0] for pair in values.items()) + found


def by_closed_form(scope: Scope, goal: Goal) -> Proof | None:
    for node in outermost(goal.gap):
        if (value := closed(scope, node)) is not None:
            found = scope.prove(goal.of(put(goal.gap, {node: value})), cost=0)
            how = "differentiating" if node.func is sympy.Integral else "its terms"
            return found and proof(f"{{}}, as is verified by {how}.", eq(node, value)) + found
    for node in outermost(goal.gap):  # A range that may be empty, or reversed, is two cases.
        _, _, low, high = opened(node)
        if not (low.is_infinite or high.is_infinite or scope.tendency(high - low)):
            cases = [scope.assuming(test(low, high)) for test in (le, sympy.Gt)]
            if first := cases[0].prove(goal.of(goal.gap), cost=0):
                second = cases[1].prove(goal.of(goal.gap), cost=0)
                first = proof("Let {}.", le(low, high)) + first
                return second and first + proof("Now let {}.", lt(high, low)) + second
    return None


def closed(scope: Scope, node: Formula) -> Formula:
    """A verified value of a sum, product or integral that exists; or None."""
    body, x, low, high = opened(node)
    if node.func is sympy.Integral:
        if low != high and not in_order(scope, low, high):
            flipped = sympy.Integral(body, (x, high, low))
            value = closed(scope, flipped) if in_order(scope, high, low) else None
            return None if value is None else -value
        return sympy.S.Zero if low == high else _integral(scope, node)
    join, count = sympy.Add if node.func is sympy.Sum else sympy.Mul, high - low + 1
    if count.is_Integer and count <= MOST_WRITTEN_OUT:
        return join(*(put(body, {x: low + j}) for j in range(count)))
    if not count.is_infinite and scope.shows(le(count, 0)):
        return join()
    if low.is_infinite or not (high.is_infinite or scope.shows(ge(count, 0))):
        return None
    return _sum(scope, node)


def _inner(scope: Scope, body: Formula) -> Formula:
    """The body without sums and integrals of its own; or None."""
    values = {node: closed(scope, node) for node in outermost(body)}
    return None if None in values.values() else put(body, values)


def _branches(guess: Formula) -> Iterator[Formula]:
    """sympy's conditions are no more trusted than its values, so each branch is a guess."""
    guess = sympy.piecewise_fold(guess)
    for branch in [v for v, _ in guess.args] if guess.func is sympy.Piecewise else [guess]:
        branch = canonical(branch)
        known = all(isinstance(f, _ELEMENTARY) for f in branch.atoms(sympy.Function))
        if known and not branch.has(*BINDERS, sympy.I, sympy.nan, sympy.zoo, sympy.oo):
            yield branch


@lru_cache(256)
def _guess(func: type, body: Formula, x: Formula, low: Formula = None) -> list[Formula]:
    """Antiderivatives, or partial sums or products up to x, by sympy's cheaper algorithms."""
    below = (base for base, exponent in factors(body) if exponent < 0 and base.is_polynomial(x))
    highest = 2 if func is sympy.Integral else 1  # Beyond that, partial fractions take minutes.
    if sympy.count_ops(body) > 60 or any(sympy.degree(base, x) > highest for base in below):
        return []
    try:
        if func is sympy.Integral:
            body = sympy.powsimp(sympy.expand(body))
            terms = (term.as_independent(x, as_Add=False) for term in sympy.Add.make_args(body))
            guess = sympy.Add(*(c * _antiderivative(rest, x) for c, rest in terms))
        else:
            k = sympy.Dummy(integer=True, positive=x.is_positive)
            guess = func(put(body, {x: k}), (k, low, x)).doit(deep=False)
            guess = sympy.gammasimp(guess.rewrite(sympy.gamma)) if func is sympy.Product else guess
        return list(_branches(guess))
    except Exception:  # A guess may fail in any way, and then there is none.
        return []


def _antiderivative(term: Formula, x: Formula) -> Formula:
    from sympy.integrals.manualintegrate import manualintegrate

    if term.is_rational_function(x) or term.as_base_exp()[0] == x:
        return sympy.integrate(term, x, meijerg=False, heurisch=False)
    return manualintegrate(term, x) if sympy.count_ops(term) <= 12 else sympy.Integral(term, x)


def _sum(scope: Scope, node: Formula) -> Formula:
    """Partial sums are right if the first is, and each differs from the one before by its term."""
    _, _, low, high = opened(node)
    within, k, term = inside(scope, node)
    if (term := _inner(within, term)) is None:
        return None
    scope.prover.spend(3)
    if node.func is sympy.Sum and (known := _known_series(scope, within, term, k, low, high)):
        return known
    for total in [] if term.has(sympy.binomial, *DELICATE) else _guess(node.func, term, k, low):
        before, start = put(total, {k: k - 1}), put(total, {k: low - 1})
        empty, step = (0, before + term) if node.func is sympy.Sum else (1, before * term)
        if scope.prove(eq(start, empty)) and within.prove(eq(total, step)):
            if not high.is_infinite:
                return put(total, {k: high})
            x = sympy.Dummy(real=True)
            return value_towards(scope, put(total, {k: x}), x, high, -1)
    return None


def _known_series(
    scope: Scope, within: Scope, term: Formula, k: Formula, low: Formula, high: Formula
) -> Formula:
    """A polynomial times the terms of the binomial theorem or of exp; or the series of ζ."""
    factor, rest = term.as_independent(k, as_Add=False)
    parts = sympy.Mul.make_args(sympy.powsimp(rest))
    polynomial = sympy.Mul(*(part for part in parts if part.is_polynomial(k)))
    if high.is_infinite and low == 1 and rest.is_Pow and rest.base == k and not rest.exp.has(k):
        return factor * sympy.zeta(-rest.exp)
    z = sympy.Dummy(positive=True)
    if high.is_infinite:
        weight, whole = 1 / sympy.gamma(k + 1), sympy.exp(z)
    else:
        weight, whole = sympy.binomial(high, k), (1 + z) ** high
    powers = rest / polynomial / weight
    if (
        low not in (0, 1)
        or powers.has(sympy.gamma, sympy.binomial)
        or not rest.has(*weight.atoms(sympy.Function))
    ):
        return None
    first = put(powers, {k: sympy.S.Zero})
    ratio = sympy.powsimp(put(powers, {k: sympy.S.One}) / first)
    if not (
        is_real(scope, ratio)
        and scope.sign(ratio) == 1
        and within.prove(eq(powers, first * ratio**k))
    ):
        return None
    total = sympy.S.Zero
    for coefficient in reversed(sympy.Poly(polynomial, k).all_coeffs()):  # k acts as z·d/dz.
        total, whole = total + coefficient * whole, z * whole.diff(z)
    return factor * first * (put(total, {z: ratio}) - low * put(polynomial, {k: sympy.S.Zero}))


def _integral(scope: Scope, node: Formula) -> Formula:
    """An antiderivative is right on an open range if it is smooth there, with that derivative."""
    low, high = opened(node)[2:]
    within, x, integrand = inside(scope, node, closed=False)
    if (integrand := _inner(within, integrand)) is None:
        return None
    scope.prover.spend(3)
    integrand = tidy(integrand, within.sign) if integrand.has(*KINKED) else integrand
    if any(kink.has(x) for kink in integrand.atoms(*DELICATE)):
        return _in_pieces(scope, node, integrand, x)
    if low == 0 and (known := _eulers(scope, within, integrand, x, high)):
        return known
    for form in dict.fromkeys([integrand, _flattened(integrand, within)]):
        for primitive in _guess(sympy.Integral, form, x):
            primitive = _with_positive_logs(within, primitive)
            slope, smooth = derivative(primitive, x) or (sympy.nan, sympy.false)
            if within.prove(smooth) and vanishes(slope - integrand, within.sign):
                real = sympy.Dummy(real=True)
                general = put(primitive, {x: real})
                ends = [
                    value_towards(scope, general, real, e, s) for e, s in ((high, -1), (low, 1))
                ]
                if None not in ends and not any(end.is_infinite for end in ends):
                    return ends[0] - ends[1]
    return None


def _eulers(scope: Scope, within: Scope, integrand: Formula, x: Formula, high: Formula) -> Formula:
    """The integrals from 0 that define gamma and beta. The form is guessed, and then verified."""
    factor, rest = sympy.powsimp(integrand).as_independent(x, as_Add=False)
    powers = rest.as_powers_dict()
    a = powers[x] + 1
    if high == sympy.oo:
        c, power = (-powers[sympy.E]).as_independent(x, as_Add=False) if powers[sympy.E] else (0, x)
        r = power.as_base_exp()[1]
        form, positive = sympy.exp(-c * x**r), [a, c, r]
    elif high == 1:
        b = powers[1 - x] + 1
        form, positive = (1 - x) ** (b - 1), [a, b]
    else:
        return None
    parameters = sympy.Tuple(*positive)
    if parameters.has(x) or not all(scope.shows(gt(p, 0)) for p in parameters):
        return None
    if not vanishes(rest - x ** (a - 1) * form, within.sign):
        return None
    if high == 1:
        return factor * sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b)
    return factor * sympy.gamma(a / r) / (r * c ** (a / r))


def _flattened(integrand: Formula, scope: Scope) -> Formula:
    """A guess at a simpler integrand. The antiderivative is checked against the true one."""
    return sympy.powsimp(sympy.powdenest(aligned(integrand, scope.sign), force=True), force=True)


def _with_positive_logs(scope: Scope, primitive: Formula) -> Formula:
    logs = (f for f in primitive.atoms(sympy.log) if scope.tendency(f.args[0]) == -1)
    return put(primitive, {f: sympy.log(-f.args[0]) for f in logs})


def _in_pieces(scope: Scope, node: Formula, integrand: Formula, x: Formula) -> Formula:
    """The sum over the stretches between guessed kinks."""
    body, bound, low, high = opened(node)
    for kink in sympy.ordered(k for k in integrand.atoms(*DELICATE) if k.has(x)):
        cuts = [
            c for c in _kinks(kink, x) if _is_before(scope, low, c) and _is_before(scope, c, high)
        ]
        if cuts:
            cuts = cuts if any(c.free_symbols for c in cuts) else sorted(cuts)
            ends = pairwise([low, *(cuts[:1] if any(c.free_symbols for c in cuts) else cuts), high])
            parts = [closed(scope, sympy.Integral(body, (bound, a, b))) for a, b in ends]
            return None if None in parts else sympy.Add(*parts)
    return None


def _is_before(scope: Scope, a: Formula, b: Formula) -> bool:
    return a != b and in_order(scope, a, b)


def _kinks(kink: Formula, x: Formula) -> list[Formula]:
    if kink.func is sympy.Piecewise:
        edges = [r.lhs - r.rhs for r in sympy.ordered(kink.atoms(sympy.Rel))]
    else:
        edges = [kink.args[0] - (kink.args[1] if kink.func in (sympy.Max, sympy.Min) else 0)]
    found = []
    for edge in edges:
        wave = edge.as_independent(x, as_Add=False)[1]
        if wave.func in (sympy.sin, sympy.cos):
            zeros = (
                (k + sympy.Rational(int(wave.func is sympy.cos), 2)) * sympy.pi
                for k in range(-4, 8)
            )
            found += [root for zero in zeros for root in quick_roots(wave.args[0] - zero, x)]
        else:
            found += quick_roots(edge, x)
    return list(dict.fromkeys(found))
