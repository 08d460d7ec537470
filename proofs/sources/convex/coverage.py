"""The hypothesis that the paper's lower bounds lack: the design reaches both ends of [a, b]."""

from sympy import And, Symbol

from riskbounds.proofs.sources.convex.notation import c1, c2, n, width

before, after = Symbol("(x_{1}-a)", real=True), Symbol("(b-x_{n})", real=True)

coverage = [before <= c2 / n, after <= c2 / n]
span = (
    "The two ends and the $n - 1$ gaps cover $[a, b]$, so",
    And(*coverage) >> (width <= c2 * (n + 1) / n),
)

# The equispaced design with gaps c_2/n, with it and [a, b] both centred on 1/2.
centred = {c1: c2} | dict.fromkeys([before, after], (width - c2 * (n - 1) / n) / 2)

COVERED = "for designs that reach both ends of $[a, b]$"
ALGEBRA = (
    "Only the right side is checked. The inequality itself can fail: it rests on (38), which is "
    f"shown {COVERED}."
)
MISSING = (
    "Condition (3) does not make the design reach $[a, b]$. The hypothesis is missing, and "
    "ordinary designs such as $x_i = i/n$ satisfy it."
)
CELLS = (
    "Lay the cells side by side from $a$. The design reaches both ends of each, since it reaches "
    "those of $[a, b]$."
)
