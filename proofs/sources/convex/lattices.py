"""Polynomial inequalities in a whole number and two fractions, decided in exact arithmetic."""

from dataclasses import dataclass

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from riskbounds.proofs import Claim, Context, Examples, Formula, Outcome

SINGLY = 4  # Whole numbers below this are taken one at a time, and the rest together.
MAX_BOXES = 4000

_CUBE = fmpq_mpoly_ctx.get(("v", "s", "t"))
_AXES = _CUBE.gens()


def _margin(relation: Formula, symbols: list[Formula], whole: int) -> fmpq_mpoly:
    """A polynomial on [-1, 1]^3 with the sign of the relation's greater side less its smaller.

    The whole number is `whole`; or, from `SINGLY` on, `SINGLY`/v with the powers of v cleared.
    """
    v, s, t = ((axis + 1) / 2 for axis in _AXES)
    v = v if whole == SINGLY else v**0
    terms = sympy.ring(symbols, sympy.QQ)[0](relation.gts - relation.lts).terms()
    degree = max(powers[0] for powers, _ in terms)
    return sum(
        fmpq(c.numerator, c.denominator) * whole**i * v ** (degree - i) * s**j * t**k
        for (i, j, k), c in terms
    )


def _is_positive(polynomial: fmpq_mpoly) -> bool:
    """True if the constant term outweighs all the others, none of which exceeds its coefficient."""
    return bool(2 * polynomial(0, 0, 0) > sum(map(abs, polynomial.coeffs())))


def _boxes(conclusion: fmpq_mpoly, hypotheses: list[fmpq_mpoly]) -> int | None:
    """How many boxes show the conclusion positive wherever no hypothesis is negative."""
    # One of these must be positive on each box.
    queue = [[conclusion, *(-hypothesis for hypothesis in hypotheses)]]
    for used in range(MAX_BOXES):
        if not queue:
            return used
        box = queue.pop(0)
        if any(map(_is_positive, box)):
            continue
        if all(polynomial(0, 0, 0) < 0 for polynomial in box):
            break
        terms = list(box[0].terms())
        k = max(range(3), key=lambda k: sum(abs(c) for powers, c in terms if powers[k]))
        for side in (-1, 1):
            half = [(axis + side) / 2 if i == k else axis for i, axis in enumerate(_AXES)]
            queue.append([polynomial.compose(*half) for polynomial in box])
    return None


@dataclass(frozen=True)
class OnLattices:
    """The printed inequality holds for every positive `whole` and both `fractions` in [0, 1]."""

    whole: Formula
    fractions: tuple[Formula, Formula]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        symbols, limits = [self.whole, *self.fractions], [s <= 1 for s in self.fractions]
        if not set(limits) <= set(claim.given):
            return Outcome("open", "The hypotheses do not keep both fractions within 1.")
        relations = [claim.printed, *(h for h in claim.given if h not in limits)]
        if not all((r.gts - r.lts).is_polynomial(*symbols) for r in relations):
            return Examples({})(claim, context)
        total = 0
        for whole in range(1, SINGLY + 1):
            conclusion, *hypotheses = (_margin(r, symbols, whole) for r in relations)
            if (boxes := _boxes(conclusion, hypotheses)) is None:
                return Examples({})(claim, context)
            total += boxes
        return Outcome(
            "proved",
            f"Exact bounds on the polynomial cover the whole range in {total:,} boxes. The whole "
            f"numbers from {SINGLY} on are covered at once, through their reciprocal.",
        )
