"""Proof by another expression of the same sign: its factors, its logarithm, or a rescaling."""

from collections.abc import Iterator

import sympy

from riskbounds.proofs.deciding.algebra import (
    aligned,
    factors,
    logarithm,
    outermost,
    tidy,
    vanishes,
)
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.smt import sides
from riskbounds.proofs.language.formulas import (
    BINDERS,
    DELICATE,
    Formula,
    eq,
    ge,
    opened,
    put,
    symbols_of,
)

_SIMPLER_SLOPE = (
    sympy.log,
    sympy.erfc,
    sympy.erf,
    sympy.atan,
    sympy.harmonic,
    sympy.Sum,
    sympy.Integral,
)


def without_signed_factors(scope: Scope, expr: Formula) -> list[Formula]:
    """Factors whose product has the sign of the expression. Those of known sign leave only it."""
    sign, left = 1, []
    for base, exponent in factors(expr):
        if side := scope.sign(base):
            sign *= side if exponent % 2 else 1
        else:
            left.append(base if exponent % 2 else base**2)
    return [sign * left[0], *left[1:]] if left else [sympy.Integer(sign)]


def by_factors(scope: Scope, goal: Goal) -> Proof | None:
    parts = [(base, k) for base, k in factors(goal.gap) if not base.is_Rational]
    if goal.relation == "==" or (len(parts) < 2 and all(k == 1 for _, k in parts)):
        return None
    left = without_signed_factors(scope, goal.gap)
    if len(left) == 1:
        if (left[0] / goal.gap).is_number:
            return None
        found = scope.prove(goal.of(left[0]), cost=0)
        return (
            found
            and proof("Drop the positive factors: it remains that {}.", goal.of(left[0])) + found
        )
    signs = [scope.tendency(part) or 0 for part in left]
    if sympy.prod(signs) != 1:
        return None
    lines = proof("It has the sign of {}.", sympy.Mul(*left))
    for side, part in zip(signs, left, strict=True):
        if not (found := scope.prove(goal.of(side * part), cost=0)):
            return None
        lines += found
    return lines


def in_logarithms(scope: Scope, gap: Formula) -> Formula:
    """log P − log N for gap = P − N, if both are positive and that removes a power; else None."""
    above, below = sides(gap)
    if not any(map(_is_exponential, (above, below))):
        return None
    if not all(scope.sign(side) == 1 for side in (above, below)):
        return None
    logs = (logarithm(tidy(side, scope.sign), scope.sign) for side in (above, below))
    return sympy.expand_mul(next(logs) - next(logs))


def _is_exponential(side: Formula) -> bool:
    kinds = (sympy.exp, sympy.gamma, sympy.binomial, sympy.Product)
    parts = [base for base, _ in factors(side)]
    return any(
        isinstance(p, kinds) or (p.is_Pow and not p.exp.is_Rational)
        for p in parts
        if p.free_symbols
    )


def by_logarithms(scope: Scope, goal: Goal) -> Proof | None:
    plain = aligned(tidy(goal.gap, scope.sign), scope.sign)
    if plain != goal.gap and (found := scope.prove(goal.of(plain), cost=0)):
        return found
    if (logs := in_logarithms(scope, goal.gap)) is None:
        return None
    found = scope.prove(goal.of(logs), cost=0)
    return found and proof("In logarithms it says that {}.", goal.of(logs)) + found


def isolated(scope: Scope, gap: Formula, x: Formula) -> Iterator[Formula]:
    """Positive multiples of gap in which a logarithm, sum or integral has a constant coefficient.

    A derivative or a difference then removes it.
    """
    for part in [p for p in sympy.ordered(gap.atoms(*_SIMPLER_SLOPE)) if x in p.free_symbols][:3]:
        mark = sympy.Dummy(real=True)
        masked = put(gap, {part: mark})
        if masked.has(*BINDERS, *DELICATE) or not masked.is_polynomial(mark):
            continue
        weight = masked.diff(mark)
        if weight.has(x) and not weight.has(mark) and (side := scope.sign(weight)):
            yield side * (part + put(masked, {mark: sympy.S.Zero}) / weight)


def by_rescaling(scope: Scope, goal: Goal) -> Proof | None:
    """A change of scale may leave an integral with no parameter, which quadrature then bounds."""
    for node in outermost(goal.gap):
        body, x, *ends = opened(node)
        if node.func is not sympy.Integral or not node.free_symbols or outermost(body):
            continue
        products = (part.as_independent(x) for part in sympy.ordered(body.atoms(sympy.Mul)))
        powers = ((factor, *power.as_base_exp()) for factor, power in products)
        scales = [
            sympy.Abs(factor.as_independent(*node.free_symbols, as_Add=False)[1]) ** (-1 / k)
            for factor, base, k in powers
            if base == x and k.is_Rational
        ]
        for scale in (sympy.S.One, *(s for s in (*ends, *scales) if s.free_symbols)):
            scaled = sympy.factor_terms(sympy.expand_power_base(put(body, {x: scale * x})))
            factor, rest = scaled.as_independent(x, as_Add=False)
            limits = [end if end.is_infinite else end / scale for end in ends]
            plain = sympy.Integral(rest, (x, *limits))
            if not plain.free_symbols and scope.sign(scale) == 1:
                value = scale * factor * plain
                found = scope.prove(goal.of(put(goal.gap, {node: value})), cost=0)
                return found and proof("By a change of scale, {}.", eq(node, value)) + found
    return None


def by_homogeneity(scope: Scope, goal: Goal) -> Proof | None:
    """If rescaling some symbols together only rescales the gap, one of them may be 1."""
    if goal.gap.has(*BINDERS):
        return None
    exponents = sympy.Tuple(*(p.as_base_exp()[1] for p in goal.gap.atoms(sympy.Pow)))
    scaled = [s for s in symbols_of([goal.gap]) if not exponents.has(s)]
    units = [s for s in scaled if s.is_positive]
    if len(scaled) < 2 or not units:
        return None
    unit = units[-1]
    ratios = {s: sympy.Symbol(s.name, real=True, positive=s.is_positive) for s in scaled}
    at_one = ratios | {unit: sympy.S.One}
    spread = {s: ratio * unit for s, ratio in ratios.items()} | {unit: unit}
    wide = scope.only(put(h, spread) for h in scope.given)

    def is_homogeneous(expr: Formula) -> bool:
        term = sympy.Add.make_args(sympy.expand_mul(expr))[0]
        for part in (term, *term.as_independent(*term.atoms(sympy.Function))[:1]):
            ratio = sympy.powsimp(sympy.factor_terms(put(part, spread) / put(part, at_one)))
            _, degree = ratio.as_coeff_exponent(unit)
            rest = put(expr, spread) - unit**degree * put(expr, at_one)
            if wide.plausible(eq(rest, 0)) and vanishes(rest, wide.sign):
                return True
        return False

    if not is_homogeneous(goal.gap):
        return None
    kept = [
        put(h, at_one)
        for h in (*scope.given, *(ge(s, 0) for s in scaled if s.is_nonnegative))
        if not h.has(*scaled) or (h.is_Relational and is_homogeneous(h.lhs - h.rhs))
    ]
    found = scope.only(kept).prove(goal.of(put(goal.gap, at_one)))
    return found and proof("It is homogeneous, so take {}.", eq(unit, 1)) + found
