"""A change of variables proves a statement only if it reaches every old value."""

from collections.abc import Mapping, Sequence

import sympy

from riskbounds.proofs.deciding.prover import WORK, Prover
from riskbounds.proofs.deciding.roots import power_root, quick_roots
from riskbounds.proofs.language.formulas import (
    Formula,
    Statement,
    declared,
    eq,
    put,
    symbols_of,
)


def reaches(
    change: Mapping[Formula, Formula], given: Sequence[Formula], taken: list[Formula]
) -> bool:
    """Whether each old value comes from some value of one new symbol, which is not yet `taken`.

    That value is guessed, and then put back in.
    """
    inverse: dict[Formula, Formula] = {}
    for old, new in change.items():
        fresh = [s for s in symbols_of([new]) if s not in taken and s not in inverse]
        if len(fresh) != 1 or new.has(*change):
            return False
        [x], new = fresh, put(new, inverse)
        for guess in filter(None, [power_root(eq(new, old), x), *quick_roots(new - old, x)]):
            claim = sympy.And(eq(put(new, {x: guess}), old), *declared(x, guess), eq(guess, guess))
            if Prover(WORK / 10).settle(Statement(tuple(given), claim)):
                inverse[x] = guess
                break
        else:
            return False
    return True
