"""Lemma 7.4, reconstructed: the loss against the integral of the broken lines' difference."""

from collections.abc import Sequence
from itertools import pairwise

from sympy import And, Integral, Rational, sqrt

from riskbounds.proofs import (
    Claim,
    Equals,
    Formula,
    Holds,
    positive,
    quantity,
    real,
    substitute,
)
from riskbounds.proofs.sources.convex.notation import c1, c2, n, spaced

loss = quantity(r"\ell^2(f, g)")
integral = quantity(r"\int (\tilde f - \tilde g)^2")
p, q, v = real("p q v")
h, t = positive("h t")

cell = Claim(
    "convex/lemma-7.4/cell",
    "The integral of the square of a line that runs from $p$ to $q$ over a gap $h$.",
    printed=h * (p**2 + p * q + q**2) / 3,
    check=Equals(Integral((p + (q - p) * t / h) ** 2, (t, 0, h))),
    origin="added",
)


def broken_line(values: Sequence[Formula], gap: Formula) -> Formula:
    """The integral of the square of the broken line through evenly spaced values."""
    return sum(substitute(cell.printed, {p: a, q: b, h: gap}) for a, b in pairwise(values))


def on_even_design(*values: Formula) -> dict[Formula, Formula]:
    """The family in which f - g takes these values, and every gap is c_1 / n."""
    size = len(values)
    mean_square = sum(value**2 for value in values) / size
    return {n: size, c2: c1, loss: mean_square, integral: broken_line(values, c1 / size)}


least, most = h * (p**2 + q**2) / 6, h * (p**2 + q**2) / 2

cell_bounds = Claim(
    "convex/lemma-7.4/cell-bounds",
    "That integral against the squares at the two ends.",
    printed=And(least <= cell.printed, cell.printed <= most),
    check=Holds(),
    uses=[cell],
    origin="added",
)


def added(bound: Formula, gap: Formula, squares: Formula) -> Formula:
    """A bound on one gap, added over gaps whose ends' squares add up to `squares`."""
    return substitute(bound, {h: gap, p: sqrt(squares), q: 0, v: 0})


upper = 6 / c1 * integral
lower = integral / c2

lemma = Claim(
    "convex/lemma-7.4",
    r"With $\tilde f$ the broken line through $f$ on the design, the loss and the integral over "
    "$[x_1, x_n]$ bound each other.",
    printed=And(lower <= loss, loss <= upper),
    given=spaced,
    check=Holds(
        facts=[
            ("Each point ends at least one gap:", integral >= added(least, c1 / n, n * loss)),
            ("And at most two:", integral <= added(most, c2 / n, 2 * n * loss)),
        ],
        family=on_even_design(p, q),
    ),
    uses=[cell_bounds],
    assumes=["Add over the gaps, whose lengths (3) bounds."],
    origin="reconstructed",
)

best_upper = Claim(
    "convex/lemma-7.4/best-upper",
    r"The 6 cannot be lowered: this is $c_1 \ell^2$ over the integral for the two values $\pm p$.",
    printed=Rational(6),
    check=Equals(substitute(c1 * loss / integral, on_even_design(p, -p))),
    uses=[cell],
    origin="added",
)

best_lower = Claim(
    "convex/lemma-7.4/best-lower",
    r"Nor can the 1 be raised: this is $c_2 \ell^2$ over the integral for a constant difference on "
    "an even design, and it tends to 1.",
    printed=n / (n - 1),
    given=[n >= 2],
    check=Equals(c2 * p**2 / ((n - 1) * broken_line([p, p], c2 / n))),
    uses=[cell],
    origin="added",
)

two_cells = Claim(
    "convex/lemma-7.4/two-cells",
    "The two gaps at an end of the design pay 7/5 for their outer points, and half of that for the "
    "third.",
    printed=broken_line([p, q, v], 6) >= Rational(7, 5) * (p**2 + q**2 + v**2 / 2),
    check=Holds(),
    uses=[cell],
    origin="added",
)

five_points = Claim(
    "convex/lemma-7.4/five-points",
    "From five design points on, 30/7 can replace the 6.",
    printed=loss <= upper / Rational(7, 5),
    given=[*spaced, n >= 5],
    check=Holds(
        facts=[
            (
                "Each point collects",
                integral >= added(h / 6 * two_cells.printed.rhs, c1 / n, n * loss),
            )
        ],
        family=on_even_design(p, q, v, q, p),
    ),
    uses=[two_cells, cell_bounds],
    assumes=["Add the two ends, and the gaps between them, which pay 1 for each of their points."],
    origin="added",
)
