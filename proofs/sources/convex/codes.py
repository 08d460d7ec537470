"""Binary codes: how many words of m bits can keep a given Hamming distance."""

import math

from sympy import Integer, ceiling, log

from riskbounds.proofs import Checker, Claim, Context, Examples, Formula, Outcome, quantity
from riskbounds.proofs.deciding.points import truth_at
from riskbounds.proofs.sources.convex.notation import m

LONGEST = 64

log_size = quantity(r"\log |W|")


def greedy_size(bits: int, distance: int) -> int:
    """Gilbert's count. Each word chosen rules out those nearer than `distance`, and no others."""
    ruled_out = sum(math.comb(bits, k) for k in range(distance))
    return int(-(-(2**bits) // ruled_out))


def gilbert(distance: Formula) -> Checker:
    """Tests a bound on `log_size`, for codes that keep `distance`, against exact counts."""
    least = ceiling(distance)

    def test(claim: Claim, context: Context) -> Outcome:
        for bits in map(Integer, range(1, LONGEST + 1)):
            size = greedy_size(int(bits), int(least.xreplace({m: bits})))
            if not truth_at([claim.printed], {m: bits, log_size: log(size, evaluate=False)}):
                # Words stay distinct when all but one of `least` places are deleted.
                return Examples({log_size: (m - least + 1) * log(2)})(claim, context)
        return Outcome("supported", f"An exact count confirms it for every $m$ up to {LONGEST}.")

    return test
