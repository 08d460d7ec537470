"""Exact algebra, in which each rule that needs a sign asks an oracle for it.

Every function here gives the same value as its argument wherever that is defined. From sympy they
take only the arithmetic of polynomials and the addition formulas.
"""

from collections import defaultdict
from functools import lru_cache, reduce

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from riskbounds.proofs.language.formulas import BINDERS, KINKED, Formula, build, opened, put
from riskbounds.proofs.language.functions import spelled_out
from riskbounds.proofs.language.limits import Sign

LARGEST = 400  # Operations in an expression that is still worth factoring or expanding.
_HYPERBOLIC = (sympy.sinh, sympy.cosh, sympy.tanh)


@lru_cache(4096)
def canonical(formula: Formula) -> Formula:
    """Rebuilt from fewer kinds of function, with sympy's automatic arithmetic."""
    formula = spelled_out(formula)
    if not formula.args or isinstance(formula, sympy.Indexed):
        return formula
    args = [canonical(arg) for arg in formula.args]
    if formula.func in _HYPERBOLIC:
        up, down = sympy.exp(args[0]), sympy.exp(-args[0])
        odd, even = (up - down) / 2, (up + down) / 2
        return {sympy.sinh: odd, sympy.cosh: even, sympy.tanh: odd / even}[formula.func]
    if formula.func is sympy.asinh:
        return sympy.log(args[0] + sympy.sqrt(args[0] ** 2 + 1))
    if formula.func is sympy.atanh:
        return (sympy.log(1 + args[0]) - sympy.log(1 - args[0])) / 2
    if formula.func is sympy.frac:
        return args[0] - build(sympy.floor, args[0])
    if formula.func is sympy.Mod:
        return args[0] - args[1] * build(sympy.floor, args[0] / args[1])
    if formula.func is sympy.loggamma:
        return sympy.log(sympy.gamma(args[0]))
    return build(formula.func, *args)


@lru_cache(4096)
def factors(expr: Formula) -> list[tuple[Formula, Formula]]:
    """Bases and exponents whose product is the expression. A sum is factored if that is cheap."""
    found = []
    for part in sympy.Mul.make_args(expr):
        base, exponent = part.args if part.is_Pow and part.exp.is_Integer else (part, sympy.S.One)
        pieces = [base]
        if base.is_Add and sympy.count_ops(base) <= LARGEST // 4:
            masks = {atom: sympy.Dummy() for atom in _generators(base)}
            pieces = [put(p, {v: k for k, v in masks.items()}) for p in _factor(put(base, masks))]
        for piece in pieces:
            is_whole = piece.is_Pow and piece.exp.is_Integer
            found.append((piece.base, piece.exp * exponent) if is_whole else (piece, exponent))
    return found


def _factor(fraction: Formula) -> list[Formula]:
    """Of a rational function, by FLINT. sympy's method is random, and now and then stalls."""
    number, found = sympy.S.One, []
    for part in sympy.Mul.make_args(sympy.together(fraction)):
        base, exponent = part.as_base_exp()
        if not base.is_Add:
            found.append(part)
            continue
        ring, polynomial = sympy.sring(base, domain=sympy.QQ)
        context = fmpq_mpoly_ctx.get(("x", ring.ngens), "lex")
        terms = {powers: fmpq(c.numerator, c.denominator) for powers, c in polynomial.items()}
        content, pieces = context.from_dict(terms).factor()
        number *= sympy.Rational(int(content.p), int(content.q)) ** exponent
        found += [ring.from_dict(p.to_dict()).as_expr() ** (k * exponent) for p, k in pieces]
    number *= sympy.Mul(*(part for part in found if part.is_Rational))
    rest = sympy.Mul(*(part for part in found if not part.is_Rational))
    if abs(number) == 1:
        return list(sympy.Mul.make_args(number * rest))
    return [p for p in (number, *sympy.Mul.make_args(rest)) if p != 1]  # Else it would enter a sum.


def _generators(expr: Formula) -> list[Formula]:
    """The parts that are no rational function of others."""
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return list(dict.fromkeys(atom for part in expr.args for atom in _generators(part)))
    return [] if expr.is_Rational or expr.is_Symbol else [expr]


def _positive_factors(expr: Formula, sign: Sign) -> list[tuple[Formula, Formula]] | None:
    """Powers of positive bases with this product, or None if a sign is not known."""
    found, product = [], 1
    for base, exponent in factors(expr):
        side = sign(base)
        if not side:
            return None
        product *= side if exponent % 2 else 1
        if base.is_Rational and abs(base.p) * base.q < 10**12:
            found += [
                (sympy.Integer(p), k * exponent) for p, k in sympy.factorrat(abs(base)).items()
            ]
        elif base.is_Pow and sign(base.base) == 1:
            inner = _positive_factors(base.base, sign) or [(base.base, sympy.S.One)]
            found += [(b, e * base.exp * exponent) for b, e in inner]
        else:
            found.append((side * base, exponent))
    return found if product == 1 else None


def logarithm(expr: Formula, sign: Sign) -> Formula:
    """The logarithm of a positive expression, as a sum over its factors."""
    parts = _positive_factors(expr, sign)
    if parts is None:
        return sympy.log(expr)
    logs = (b.args[0] * e if b.func is sympy.exp else e * sympy.log(b) for b, e in parts)
    return sympy.Add(*logs)


def tidy(expr: Formula, sign: Sign) -> Formula:
    """With kinks resolved, logarithms split and binomials as gammas, as far as signs are known."""
    if not expr.args or isinstance(expr, (*BINDERS, sympy.Derivative, sympy.Indexed)):
        return expr
    if isinstance(expr, KINKED) and (branch := _branch(expr, sign)) is not None:
        return tidy(branch, sign)
    if expr.func is sympy.Piecewise:
        return expr
    args = [tidy(arg, sign) for arg in expr.args]
    if expr.func is sympy.log:
        return logarithm(aligned(args[0], sign), sign)
    if expr.func is sympy.binomial:
        n, k = args
        if k.is_Integer and 0 <= k <= 20:
            return sympy.Mul(*((n - j) / (j + 1) for j in range(k)))
        if all(sign(part + 1) == 1 for part in (n, k, n - k)):
            return sympy.gamma(n + 1) / sympy.gamma(k + 1) / sympy.gamma(n - k + 1)
    return build(expr.func, *args)


def _branch(expr: Formula, sign: Sign) -> Formula:
    if expr.func is sympy.Piecewise:
        value, case = expr.args[0]
        side = sign(case.lhs - case.rhs) if case.is_Relational else None
        if case is sympy.true or (side is not None and case.func(side, 0)):
            return value
        has_more = side is not None and len(expr.args) > 1
        return sympy.Piecewise(*expr.args[1:], evaluate=False) if has_more else None
    if expr.func in (sympy.Max, sympy.Min):
        a, b, *rest = expr.args
        if (side := sign(a - b)) is None:
            return None
        return build(expr.func, a if (side >= 0) == (expr.func is sympy.Max) else b, *rest)
    if (side := sign(expr.args[0])) is None:
        return None
    return side * expr.args[0] if expr.func is sympy.Abs else expr.func(side, *expr.args[1:])


def aligned(expr: Formula, sign: Sign) -> Formula:
    """Gammas, harmonic numbers, sums and products a whole step apart, in terms of the least."""
    changes = {}
    for func in (sympy.gamma, sympy.harmonic):
        nodes = [node for node in expr.atoms(func) if len(node.args) == 1]
        for node in nodes:
            gap = max(_steps(node.args[0], other.args[0]) for other in nodes)
            u = node.args[0] - gap
            if gap and func is sympy.gamma:
                changes[node] = func(u) * sympy.Mul(*(u + j for j in range(gap)))
            elif gap:
                changes[node] = func(u) + sympy.Add(*(1 / (u + j + 1) for j in range(gap)))
    for func, join in ((sympy.Sum, sympy.Add), (sympy.Product, sympy.Mul)):
        ranges = {node: opened(node) for node in outermost(expr) if node.func is func}
        for node, (body, k, low, high) in ranges.items():
            kin = [other[2:] for other in ranges.values() if other[:2] == (body, k)]
            first = max(_steps(other, low) for other, _ in kin)
            last = max(_steps(high, other) for _, other in kin)
            if (first or last) and (
                high.is_infinite or low.is_infinite or sign(high - last - low - first + 2) == 1
            ):
                places = [low + j for j in range(first)] + [high - j for j in range(last)]
                terms = (put(body, {k: place}) for place in places)
                changes[node] = join(func(body, (k, low + first, high - last)), *terms)
    return put(expr, changes)


def _steps(a: Formula, b: Formula) -> int:
    """a − b, if that is a small positive whole number."""
    gap = sympy.S.Zero if a == b else sympy.expand(a - b)
    return int(gap) if gap.is_Integer and 0 < gap <= 12 else 0


def outermost(formula: Formula) -> list[Formula]:
    """The sums, products, integrals, limits and derivatives that lie in no other."""
    if isinstance(formula, (*BINDERS, sympy.Derivative)):
        return [formula]
    return list(dict.fromkeys(node for part in formula.args for node in outermost(part)))


def vanishes(expr: Formula, sign: Sign) -> bool:
    """Whether the expression is zero wherever it is defined. False means only "not shown"."""
    expr = aligned(tidy(canonical(expr), sign), sign)
    if expr == 0 or expr.has(sympy.nan, sympy.zoo) or sympy.count_ops(expr) > LARGEST:
        return bool(expr == 0)
    if expr.has(sympy.sin, sympy.cos):
        expr = sympy.expand_trig(expr)
    expr = expr.replace(sympy.erfc, lambda u: 1 - sympy.erf(u))
    powers: dict[Formula, list[tuple[Formula, Formula]]] = {}
    masks = {}
    for atom in _generators(expr):
        masks[atom] = mask = sympy.Dummy()
        powers[mask] = _as_powers(atom, sign)
    top = sympy.expand(sympy.together(put(expr, masks)).as_numer_denom()[0])
    # Two terms can cancel only if the exponents of each base differ by a whole number.
    classes: dict[Formula, list[Formula]] = defaultdict(list)
    groups: dict[frozenset[tuple[Formula, Formula]], Formula] = defaultdict(int)
    for term in sympy.Add.make_args(top):
        rest, exponents = sympy.S.One, defaultdict[Formula, Formula](int)
        for mask, count in term.as_powers_dict().items():
            rest *= 1 if mask in powers else mask**count
            for base, exponent in powers.get(mask, ()):
                exponents[base] += exponent * count
        key = []
        for base, exponent in exponents.items():
            residue, steps = _residue(exponent, classes[base])
            rest *= base**steps
            key += [(base, residue)] * (residue != 0)
        groups[frozenset(key)] += rest
    return all(_cancels(total, sign, expr) for total in groups.values())


def _as_powers(atom: Formula, sign: Sign) -> list[tuple[Formula, Formula]]:
    if atom.func is sympy.exp or atom is sympy.E:
        found = []
        for term in sympy.Add.make_args(sympy.expand_mul(atom.as_base_exp()[1])):
            logs = [f for f in sympy.Mul.make_args(term) if f.func is sympy.log]
            found.append((logs[0].args[0], term / logs[0]) if logs else (sympy.E, term))
        return found
    if atom.is_Pow and (atom.exp.is_Rational or sign(atom.base)):
        inner = _positive_factors(atom.base, sign) or [(atom.base, sympy.S.One)]
        split = (_as_powers(b, sign) if b.func is sympy.exp else [(b, 1)] for b, _ in inner)
        return [
            (b, k * e * atom.exp) for (_, e), ps in zip(inner, split, strict=True) for b, k in ps
        ]
    if not atom.is_Function or atom.func is sympy.Piecewise:
        return [(atom, sympy.S.One)]
    args = (sympy.Mul(*(b**e for b, e in factors(sympy.expand_mul(arg)))) for arg in atom.args)
    return [(build(atom.func, *args), sympy.S.One)]


def _residue(exponent: Formula, known: list[Formula]) -> tuple[Formula, Formula]:
    """The first exponent met that is a whole number away, and that number."""
    for other in (sympy.S.Zero, *known):
        gap = exponent - other
        gap = gap if gap.is_Rational else sympy.cancel(gap)
        if gap.is_Integer and abs(gap) <= 200:
            return other, gap
    known.append(exponent)
    return exponent, sympy.S.Zero


def _cancels(total: Formula, sign: Sign, whole: Formula) -> bool:
    """Whether a rational function of unrelated parts is zero, given that sin² + cos² = 1."""
    atoms = _generators(total)
    masks = {atom: sympy.Dummy() for atom in atoms}
    top = sympy.expand(sympy.together(put(total, masks)).as_numer_denom()[0])
    circles = (
        (masks[a] ** 2, 1 - masks.get(sympy.sin(a.args[0]), sympy.Dummy()) ** 2)
        for a in atoms
        if a.func is sympy.cos
    )
    top = reduce(lambda p, rule: sympy.rem(p, rule[0] - rule[1], rule[0].base), circles, top)
    if sympy.expand(top) == 0:
        return True
    # A base may hold roots of its own, which have now come to the surface.
    is_deeper = _depth(total) < _depth(whole)
    return is_deeper and any(atom.is_Pow for atom in atoms) and vanishes(total, sign)


def _depth(expr: Formula) -> int:
    is_root = expr.is_Pow and not expr.exp.is_Integer
    return int(is_root) + max(map(_depth, expr.args), default=0)
