"""How much noise the convex cone on m points lets through: its statistical dimension delta(m).

A convex sequence falls and then rises. Its positive part lies in two fixed monotone cones, so only
its negative part pays for the unknown place of the turn.
"""

from functools import partial

from sympy import Integral, Max, Product, Rational, Sum, exp, harmonic, log, oo, pi, sqrt, symbols

from riskbounds.proofs import Cited, Claim, Definition, Equals, Holds, eq, kept, le, quantity, real
from riskbounds.proofs.sources.convex.notation import m

PLACE = "The explicit upper bound"
added = partial(Claim, origin="added", place=PLACE)
FACTOR = Rational(19, 3)
v, xi, z = real("v xi z")
i, j = symbols("i j", integer=True, nonnegative=True)
t = Rational(3, 8)
normal = exp(-(z**2) / 2) / sqrt(2 * pi)

delta = quantity(r"\delta(m)")
mean_Q = quantity(r"\mathbb{E} Q_m")
largest = quantity(r"\mathbb{E} \max_j (Q_j + Q'_{m-j})")

gain = Definition(
    "convex/theorem-explicit/gain",
    r"The gain of a cone $K$ is the squared norm of the projection on it of standard normals "
    r"$\xi$. $\delta(m)$ is the mean gain of the convex sequences on $m$ given points, and $Q_m$ "
    "is the gain of the nonnegative increasing ones.",
    lead=r"\| \Pi_K \xi \|^2 = \max_{v \in K} \sum_i (2 \xi_i v_i - v_i^2)",
    place=PLACE,
)

above, below = Max(v, 0), Max(-v, 0)
signs = added(
    "convex/theorem-explicit/signs",
    "Each term of a gain splits between the positive and the negative part of $v$.",
    printed=eq(
        2 * xi * v - v**2, kept(2 * xi * above - above**2) + kept(-2 * xi * below - below**2)
    ),
    check=Holds(),
)

cycles = added(
    "convex/theorem-explicit/cycles",
    "The blocks of the isotonic fit to $m$ independent normals, with their sums, are distributed "
    "as the cycles of a uniform random permutation, with theirs. The number of cycles is a sum of "
    r"independent trials with chances $1/i$, for $i \le m$.",
    check=Cited(
        "Spitzer's lemma, as in Abramson and Pitman, Concave majorants of random walks and related "
        "Poisson processes (Combinatorics, Probability and Computing 20, 2011, 651–682)"
    ),
)
PER_CYCLE = (
    "The fit in the nonnegative increasing cone is the positive part of the isotonic fit. So $Q_m$ "
    "is a sum over cycles of $Z_+^2$, for independent standard normals $Z$."
)

half = added(
    "convex/theorem-explicit/cycle-mean",
    "What one cycle adds to the mean.",
    lead=r"\mathbb{E} Z_+^2 =",
    printed=Rational(1, 2),
    check=Equals(Integral(z**2 * normal, (z, 0, oo))),
)

factor = added(
    "convex/theorem-explicit/cycle-moment",
    "What one cycle multiplies the exponential moment by.",
    lead=r"\mathbb{E} e^{3 Z_+^2 / 8} =",
    printed=Rational(3, 2),
    check=Equals(Integral(normal, (z, -oo, 0)) + Integral(exp(t * z**2) * normal, (z, 0, oo))),
)

moment = added(
    "convex/theorem-explicit/moment",
    r"The product over the trials, which is $\mathbb{E} e^{3 Q_j / 8}$, grows as a square root.",
    printed=le(Product(1 + (factor.printed - 1) / i, (i, 1, j)), sqrt(1 + 4 * j / 3)),
    check=Holds(),
    uses=[factor],
)

root = moment.printed.rhs
turns = added(
    "convex/theorem-explicit/turns",
    "The sum of those moments over the places $j$ of the turn.",
    printed=le(Sum(root * root.subs(j, m - j), (j, 0, m)), (m + 1) * (1 + 2 * m / 3)),
    check=Holds(),
)

logarithms = added(
    "convex/theorem-explicit/logarithms",
    "One logarithm covers the two means and the maximum.",
    printed=le(2 * half.printed * harmonic(m) + log(turns.printed.rhs) / t, FACTOR * log(1 + m)),
    check=Holds(),
)

dimension = added(
    "convex/theorem-explicit/dimension",
    "The statistical dimension of the convex cone, on any $m$ distinct points.",
    printed=le(delta, logarithms.printed.rhs),
    check=Holds(
        facts=[
            ("By the four cones,", delta <= 2 * mean_Q + largest),
            ("By the cycles,", eq(mean_Q, half.printed * harmonic(m))),
            ("By Jensen's inequality,", largest <= log(turns.printed.rhs) / t),
        ],
        using=[logarithms.at()],
        change={harmonic(m): quantity("H_m")},
        family={m: 2, delta: 2},
        steps=[(r"A test: any two values are convex, so $\delta(2) = 2$.", None)],
    ),
    uses=[signs, cycles, half, moment, turns],
    assumes=[
        "A convex sequence falls up to some $j$, and rises after. Its positive part is a "
        "nonnegative falling sequence plus a nonnegative rising one, on all $m$ points. Its "
        "negative part is nonnegative, and monotone on each side of $j$. The four have disjoint "
        "supports.",
        PER_CYCLE,
        r"$e^{t \mathbb{E} \max_j X_j} \le \sum_j \mathbb{E} e^{t X_j}$, here with $t = 3/8$. The "
        "two sides of $j$ are independent.",
    ],
)
