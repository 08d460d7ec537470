"""Remark 3.3: on the whole interval, the class of Theorem 3.3 has no finite cover, (13)."""

from sympy import Integral, Rational, sqrt

from riskbounds.proofs import (
    Claim,
    Equals,
    Follows,
    Holds,
    Solves,
    ge,
    le,
    positive,
    quantity,
)
from riskbounds.proofs.sources.convex.section_3_1_2 import B

t, height, q = positive("t h q")
on_whole = quantity(r"\log M(\epsilon, \mathfrak{I}([0, 1], B), L_2[0, 1])")

# f_j on its support [0, 1/h^2], where h = 2^(j/2). A later one has height h/q, for q = 2^(-d/2).
spike = height * (1 - height**2 * t)
later = spike.subs(height, height / q)

norm = Claim(
    "convex/remark-3.3/norm",
    r"Every spike $f_j(t) = 2^{j/2} \max(0, 1 - 2^j t)$ has the same norm.",
    lead=r"\int_0^1 f_j^2 =",
    printed=Rational(1, 3),
    check=Equals(Integral(spike**2, (t, 0, 1 / height**2))),
    origin="added",
)

radius_repair = Claim(
    "convex/remark-3.3/radius/repair",
    r"The $f_j$ lie in $\mathfrak{I}([0, 1], B)$ exactly for these $B$.",
    printed=ge(B, 1 / sqrt(3)),
    check=Solves(le(norm.printed, B**2), B),
    uses=[norm],
    origin="added",
)

radius = Claim(
    "convex/remark-3.3/radius",
    r"The $B$ for which the $f_j$ lie in $\mathfrak{I}([0, 1], B)$, that is, have $\int_0^1 f_j^2 "
    r"\le B^2$. (That integral is 1/3, so the witness does not serve.)",
    printed=ge(B, Rational(1, 3)),
    check=radius_repair.check,
    uses=[norm],
    repair=radius_repair,
    consequence="slip",
    effect=r"$B \ge 1/3$ should be $B^2 \ge 1/3$. Multiples of the $f_j$ serve for any $B$.",
)

distance = Claim(
    "convex/remark-3.3/distance",
    "The squared distance between two spikes, where $q = 2^{-d/2}$.",
    lead=r"\int_0^1 (f_j - f_{j+d})^2 =",
    printed=Rational(2, 3) - q + q**3 / 3,
    given=[q <= 1],
    check=Equals(2 * norm.printed - 2 * Integral(spike * later, (t, 0, q**2 / height**2))),
    uses=[norm],
    origin="added",
)

separation = Claim(
    "convex/remark-3.3/separation",
    "Consecutive spikes stay apart, as the remark says. So do all other pairs, which it does not "
    "say and which (13) needs.",
    printed=distance.printed >= Rational(1, 13),
    given=[q <= 1 / sqrt(2)],
    check=Holds(),
    uses=[distance],
)

eq_13 = Claim(
    "convex/eq-13",
    r"On the whole interval no finite cover exists, for small $\epsilon$: in fact exactly for "
    r"$\epsilon < B$.",
    lead=rf"{on_whole} = \infty",
    check=Follows(),
    uses=[norm],
    assumes=[
        r"Scale the spikes to norm $B$. Their supports shrink to a point, so the distance from "
        r"$f_j$ to any one centre is at least $B - o(1)$, and a ball of radius $\epsilon < B$ "
        "holds only finitely many."
    ],
)
