"""Lemma 7.3, reconstructed: a convex function with a bounded integral is bounded inside."""

from sympy import Integral, Max, Or, Rational, sqrt

from riskbounds.proofs import Claim, Equals, Holds, positive, quantity, real

size = quantity(r"|\phi(y)|")
y, t, s = positive("y t s")
start, slope = real("p q")
kernel = 4 - 6 * t
from_ends = Max(1 / sqrt(y), 1 / sqrt(1 - y))

on_lines = Claim(
    "convex/lemma-7.3/lines",
    "On $[0, 1]$, integrating a line $p + qt$ against $w(t) = 4 - 6t$ gives its value at 0.",
    printed=start,
    check=Equals(Integral((start + slope * t) * kernel, (t, 0, 1))),
    origin="added",
)

on_hinges = Claim(
    "convex/lemma-7.3/hinges",
    r"A hinge at $s$ integrates against $w$ to this, so $\int g w \le g(0)$ for every convex $g$.",
    printed=-s * (1 - s) ** 2,
    given=[s <= 1],
    check=Equals(Integral((t - s) * kernel, (t, s, 1))),
    uses=[on_lines],
    assumes=["A convex function is a limit of lines plus positive multiples of hinges."],
    origin="added",
)

kernel_norm = Claim(
    "convex/lemma-7.3/kernel",
    r"By Cauchy-Schwarz, a negative $g(0)$ has a square of at most $\int w^2$ times $\int g^2$.",
    lead=r"\int_0^1 w^2 =",
    printed=Rational(4),
    check=Equals(Integral(kernel**2, (t, 0, 1))),
    uses=[on_hinges],
    origin="added",
)

extreme = Claim(
    "convex/lemma-7.3/extreme",
    r"The convex function $6|x - 1/2| - 2$ reaches $-2$ at 1/2, and its square has this integral.",
    printed=Rational(1),
    check=Equals(2 * Integral((6 * t - 2) ** 2, (t, 0, Rational(1, 2)))),
    origin="added",
)
at_extreme = {y: Rational(1, 2), size: 2}

both_signs = Claim(
    "convex/lemma-7.3/both-signs",
    r"If $\phi$ is convex and $\int_0^1 \phi^2 \le 1$, it is never below $-2$, and it can be large "
    "only near the ends.",
    printed=size <= Max(sqrt(kernel_norm.printed), from_ends),
    given=[y < 1],
    check=Holds(
        facts=[
            (
                "By its sign, and the side on which it stays large,",
                Or(size**2 <= kernel_norm.printed, size**2 * y <= 1, size**2 * (1 - y) <= 1),
            )
        ],
        family=at_extreme,
    ),
    uses=[kernel_norm],
    assumes=[
        r"If $\phi(y) < 0$, apply that bound on each side of $y$. The sides' lengths add up to 1.",
        r"If $\phi(y) > 0$, then $\phi \ge \phi(y)$ on all of one side of $y$.",
    ],
    origin="added",
)

best = Claim(
    "convex/lemma-7.3/best",
    r"The lemma holds with $\sqrt{2}$, and $6|x - 1/2| - 2$ shows that nothing smaller will do.",
    printed=size <= sqrt(2) * from_ends,
    given=[y < 1],
    check=Holds(using=[both_signs.at()], family=at_extreme),
    uses=[extreme],
    origin="added",
)

lemma = Claim(
    "convex/lemma-7.3",
    r"A bound on a convex $\phi$ with $\int_0^1 \phi^2 \le 1$.",
    printed=size <= 2 * sqrt(3) * from_ends,
    given=[y < 1],
    check=Holds(using=[best.at()], family=at_extreme),
    origin="reconstructed",
)
