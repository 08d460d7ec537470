"""Lemma 7.1, reconstructed: how far a curved function is from its chord. Equations (38), (39).

The sum over any design is squeezed between two sums over lattices, and those are polynomials.
"""

from sympy import Rational, Sum, Symbol, bernoulli

from riskbounds.proofs import (
    Claim,
    Definition,
    Equals,
    Formula,
    Holds,
    counting,
    eq,
    nonnegative,
    positive,
    quantity,
)
from riskbounds.proofs.sources.convex.coverage import COVERED, after, before, coverage
from riskbounds.proofs.sources.convex.lattices import OnLattices
from riskbounds.proofs.sources.convex.notation import c1, c2, kappa1, kappa2, n, standing, width

bump = quantity(r"\ell^{2}(\phi, \max(\phi, \alpha))")
kappa, offset = positive("kappa u")
a, j = Symbol("a", real=True), Symbol("j", integer=True)
K = counting("K")
s, t = nonnegative("s t")
length = K + s + t
L, S = positive("L"), quantity("Sigma")

setting = Definition(
    "convex/lemma-7.1",
    "Reconstructed from its two uses: $\\phi$ is convex on $[0, 1]$ with $\\kappa_1 \\le \\phi'' "
    "\\le \\kappa_2$ on $[a, b]$, and $\\alpha$ is its chord over $[a, b]$. The lemma bounds this "
    "distance from below, in (38), and from above, in (39).",
    bump,
)

parabola = kappa * (a + offset) ** 2 / 2
start, end = parabola.subs(offset, 0), parabola.subs(offset, width)

chord = Claim(
    "convex/lemma-7.1/chord",
    "At $x = a + u$ in $[a, b]$, the chord lies above $\\phi$ by this much, for some $\\kappa$ "
    "between $\\kappa_1$ and $\\kappa_2$. It is the interpolation error quoted before (18).",
    lead=r"\alpha(x) - \phi(x) =",
    printed=kappa * offset * (width - offset) / 2,
    check=Equals(start + (end - start) * offset / width - parabola),
    assumes=[
        "$\\phi - \\kappa_1 x^2/2$ and $\\kappa_2 x^2/2 - \\phi$ are convex on $[a, b]$, so each "
        "lies below its chord. The gap thus lies between those of two parabolas."
    ],
)


def _end(fraction: Formula) -> Formula:
    """What one end of the interval adds to the integral, by the Euler-Maclaurin formula."""
    third, fourth, fifth = (bernoulli(order, fraction) for order in (3, 4, 5))
    return -(length**2) * third / 3 + length * fourth / 2 - fifth / 5


lattice_sum = Claim(
    "convex/lemma-7.1/lattice",
    "The sum of $u^2 (L - u)^2$ over the points $u = s, s + 1, \\dots, s + K$ of an interval of "
    "length $L = K + s + t$.",
    printed=length**5 / 30 + _end(s) + _end(t),
    check=Equals(Sum(((s + j) * (K + t - j)) ** 2, (j, 0, K))),
    origin="added",
)

lattices = [s <= 1, t <= 1, length >= 4]

lattice_below = Claim(
    "convex/lemma-7.1/lattice-below",
    "On every lattice with $L \\ge 4$, a quarter of that sum is at least $L^5/121.53$.",
    printed=lattice_sum.printed / 4 >= length**5 / Rational("121.53"),
    given=lattices,
    check=OnLattices(K, (s, t)),
    uses=[lattice_sum],
    origin="added",
)

lattice_above = Claim(
    "convex/lemma-7.1/lattice-above",
    "On every lattice with $L \\ge 4$, a quarter of that sum is at most $L^5/118.74$.",
    printed=lattice_sum.printed / 4 <= length**5 / Rational("118.74"),
    given=lattices,
    check=OnLattices(K, (s, t)),
    uses=[lattice_sum],
    origin="added",
)


def on_lattice(curvature: Formula, gap: Formula, total: Formula) -> Formula:
    """The distance of a parabola from its chord, on a design with equal gaps."""
    return curvature**2 * gap**4 / n * total / 4


def _by_lattice(bound: Claim, curvature: Formula, c: Formula) -> list[tuple[str, Formula]]:
    """What moving the design onto a lattice with gaps c/n shows, and that lattice's bound."""
    compare = bound.printed.func
    known = bound.given[-1] >> compare(S / 4, bound.printed.rhs)
    return [
        ("Measured in the new gaps, the interval has the length", eq(L, n * width / c)),
        (r"With $\Sigma$ the sum on that lattice,", compare(bump, on_lattice(curvature, c / n, S))),
        ("On every lattice,", known.xreplace({K: L - s - t})),
    ]


def _parabola_on_a_lattice(curvature: Formula, points: int) -> dict[Formula, Formula]:
    """The design has gaps 1/8, and its ends are s/8 and t/8 short of a and b."""
    gap, gaps = Rational(1, 8), {K: points - 1}
    design = {n: points, c1: points * gap, c2: points * gap, before: s * gap, after: t * gap}
    distance = on_lattice(curvature, gap, lattice_sum.printed).xreplace(gaps | {n: points})
    return design | {width: length.xreplace(gaps) * gap, bump: distance}


# The extreme designs are among these.
least, most = _parabola_on_a_lattice(kappa1, 5), _parabola_on_a_lattice(kappa2, 4)
LOWER_NEEDS, UPPER_NEEDS = n >= 4 * c2 / width, n >= 4 * c1 / width

lower = Claim(
    "convex/lemma-7.1/lower",
    f"Inequality (38) holds with 121.53 for 4096, {COVERED}.",
    printed=bump >= kappa1**2 * width**5 / (Rational("121.53") * c2),
    given=[*standing, LOWER_NEEDS, *coverage],
    check=Holds(facts=_by_lattice(lattice_below, kappa1, c2), family=least),
    uses=[chord, lattice_below],
    assumes=[
        "Continue the design both ways with gaps $c_2/n$. It reaches both ends, so the new points "
        "miss $(a, b)$ and the sum is unchanged. Fix the last point left of the middle, and widen "
        "every gap to $c_2/n$. Each point moves away from the middle, so its term can only fall."
    ],
    origin="added",
)

upper = Claim(
    "convex/lemma-7.1/upper",
    "Inequality (39) holds with 118.74 for 32, on every design within (3).",
    printed=bump <= kappa2**2 * width**5 / (Rational("118.74") * c1),
    given=[*standing, UPPER_NEEDS],
    check=Holds(facts=_by_lattice(lattice_above, kappa2, c1), family=most),
    uses=[chord, lattice_above],
    assumes=[
        "Continue the design both ways with gaps $c_1/n$, which can only add terms. Narrow every "
        "gap to $c_1/n$ so that each point moves towards the middle and none crosses it. Each "
        "term can only rise."
    ],
    origin="added",
)

eq_38 = Claim(
    "convex/eq-38",
    r"The proofs apply (38) on any design within (3), whenever $\phi'' \ge \kappa_1$ on $[a, b]$, "
    r"$\alpha$ is the chord of $\phi$ there and $n \ge 4 c_2/(b-a)$. (The witness has $x_i = i/8$, "
    "$c_1 = c_2 = 1/2$ and $[a, b] = [1/2, 1]$. No design point lies inside the interval, so the "
    "left side is zero.)",
    printed=bump >= kappa1**2 * width**5 / (4096 * c2),
    given=[*standing, LOWER_NEEDS],
    check=Holds(
        family={bump: 0} | dict.fromkeys([c1, c2, width], Rational(1, 2)),
        witness={kappa1: 1, kappa2: 2, n: 4},
    ),
    repair="convex/eq-38/repair",
    origin="implicit",
    place="Proofs of Theorems 3.2 and 5.1, the use of (38)",
    consequence="proof",
    effect="The design must reach $[a, b]$, as ordinary designs do. The original lemma may say "
    "so, but (22), (35) and (36) use it without that hypothesis.",
)

eq_38_repair = Claim(
    "convex/eq-38/repair",
    f"Inequality (38), {COVERED}.",
    printed=eq_38.printed,
    given=lower.given,
    check=Holds(using=[lower.at()], family=least),
    origin="reconstructed",
    place="Lemma 7.1, inequality (38)",
)

eq_39 = Claim(
    "convex/eq-39",
    "The distance from the chord is at most this, on any design within (3).",
    printed=bump <= kappa2**2 * width**5 / (32 * c1),
    given=upper.given,
    check=Holds(using=[upper.at()], family=most),
    origin="reconstructed",
    place="Lemma 7.1, inequality (39)",
)
