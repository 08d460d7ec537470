"""An upper bound on the convex fit's risk with every constant, for any design and any truth.

The noise is Gaussian. The route through the tangent cone is that of Bellec, Sharp oracle
inequalities for least squares estimators in shape restricted regression (Annals of Statistics 46,
2018, 745-780).
"""

from sympy import E, IndexedBase, Rational, Sum, ceiling, log, sqrt

from riskbounds.proofs import (
    Formula,
    Holds,
    eq,
    kept,
    le,
    nonnegative,
    positive,
    quantity,
    real,
)
from riskbounds.proofs.sources.convex.explicit_dimension import FACTOR, added, dimension, j
from riskbounds.proofs.sources.convex.notation import k, kappa2, m, n, risk, sigma, width
from riskbounds.proofs.sources.convex.section_7_1 import chord, kappa, offset

fit, alpha, truth, noise = real("theta alpha mu xi")
sizes = IndexedBase("m", nonnegative=True)
rho, bend = nonnegative("rho kappa")

distance = quantity(r"\ell(\alpha, \phi_0)")
dimensions = quantity(r"\sum_j \delta(m_j)")
mean_gain = quantity(r"\mathbb{E} G", signed=True)
PIECES = r"$\alpha$ is any convex function that is affine on $k$ blocks of the design"

two_points = {n: 2, k: 1, distance: 0, dimensions: 2, risk: sigma**2}
TEST = [(r"A test: on two points the fit interpolates, so its risk is $\sigma^2$.", None)]


step = fit - alpha
projection = added(
    "convex/theorem-explicit/projection",
    r"At one design point, for the fit $\theta$ to $\mu + \xi$ and any $\alpha$. The sum of the "
    "last two terms over the design is called $G$.",
    printed=eq(
        kept((fit - truth) ** 2) + kept(2 * (truth + noise - fit) * step),
        kept((alpha - truth) ** 2) + kept(2 * noise * step) - kept(step**2),
    ),
    check=Holds(),
)

oracle = added(
    "convex/theorem-explicit/blocks",
    rf"The risk at any truth, convex or not, on any design. {PIECES}, of sizes $m_j$.",
    printed=le(risk, distance**2 + kept(sigma**2 / n) * kept(dimensions)),
    check=Holds(
        facts=[
            ("Summed and averaged, the identity gives", n * risk <= n * distance**2 + mean_gain),
            ("Block by block,", mean_gain <= sigma**2 * dimensions),
        ],
        family=two_points,
        steps=TEST,
    ),
    uses=[projection],
    assumes=[
        r"$\theta$ is the projection on a convex set that holds $\alpha$, so the identity's second "
        "term has a sum that is not negative.",
        r"On each block $\theta - \alpha$ is convex, so the block's share of $G$ is at most "
        r"$\sigma^2$ times the gain of its convex cone.",
    ],
)

blocks = (j, 1, k)
filled = eq(Sum(sizes[j], blocks), n)
concavity = added(
    "convex/theorem-explicit/concavity",
    "Equal blocks are the worst.",
    printed=le(Sum(log(1 + sizes[j]), blocks), k * log(1 + n / k)),
    given=[filled],
    check=Holds(),
)


def variance(argument: Formula = 1 + n / k) -> Formula:
    return kept(FACTOR) * kept(sigma**2) * kept(k / n) * kept(log(argument))


theorem = added(
    "convex/theorem-explicit",
    f"The risk at any truth, convex or not, on any design, in Gaussian noise. {PIECES}.",
    printed=le(risk, distance**2 + variance()),
    check=Holds(
        facts=[
            ("The blocks fill the design:", filled),
            ("Block by block,", dimensions <= Sum(dimension.printed.rhs.subs(m, sizes[j]), blocks)),
        ],
        using=[oracle.at(), concavity.at()],
        family=two_points,
        steps=TEST,
    ),
    uses=[dimension],
    assumes=[r"The bound on $\delta$ is applied to each block. An empty block adds nothing."],
)

usual_form = added(
    "convex/theorem-explicit/usual-form",
    r"The same in the form of Theorem 2.3, with $k \log$ where that has $k^{5/4} \log^{5/4}$.",
    printed=le(risk, distance**2 + variance(E * n / k)),
    given=[k <= n],
    check=Holds(using=[theorem.at()], family=two_points, steps=TEST),
)

nearby = quantity(r"\mathbb{E}_\phi \ell^2(\hat\phi_{ls}, \phi)")
from_nearby = quantity(r"\ell(\alpha, \phi)")
neighbourhood = added(
    "convex/theorem-explicit/neighbourhood",
    r"The risk at every $\phi$ within $\rho$ of $\phi_0$, and so the worst risk over $N(\phi_0)$.",
    printed=le(nearby, (rho + distance) ** 2 + variance()),
    check=Holds(
        facts=[("So", from_nearby <= rho + distance)],
        using=[theorem.at({risk: nearby, distance: from_nearby})],
        family={n: 2, k: 1, rho: 0, distance: 0, nearby: sigma**2},
        steps=TEST,
    ),
    assumes=[r"$\ell$ obeys the triangle inequality, and is at most the largest difference."],
)

gap = chord.printed.subs({width: 1 / k, kappa: bend})
chords = added(
    "convex/theorem-explicit/chords",
    r"If $0 \le \phi_0'' \le \kappa_2$ on $[0, 1]$, take its chords on $k$ equal cells, and lower "
    r"them by $\kappa_2/(16 k^2)$. This is their squared error at $u$ into a cell.",
    printed=le((gap - kappa2 / (16 * k**2)) ** 2, kappa2**2 / (256 * k**4)),
    given=[offset <= 1 / k, bend <= kappa2],
    check=Holds(),
    uses=[chord],
)

smooth = added(
    "convex/theorem-explicit/smooth",
    r"The risk if $0 \le \phi_0'' \le \kappa_2$ on $[0, 1]$, for every $k$.",
    printed=le(risk, chords.printed.rhs + variance()),
    check=Holds(
        facts=[("So", distance**2 <= chords.printed.rhs)],
        using=[theorem.at()],
        family={n: 2, k: 1, risk: sigma**2},
        steps=TEST,
    ),
    uses=[chords],
    assumes=[r"Take the lowered chords for $\alpha$."],
)

u, a, b = positive("u a b")
real_k = Rational(3, 10) * (kappa2**2 / u) ** Rational(1, 5)
balanced = kept(Rational(12, 5)) * kept(kappa2) ** Rational(2, 5) * kept(u) ** Rational(4, 5)
balance = added(
    "convex/theorem-explicit/balance",
    "The two terms, at a whole $k$ that nearly minimises their sum.",
    printed=le(chords.printed.rhs + FACTOR * k * u, balanced + FACTOR * u),
    given=[real_k <= k, k <= real_k + 1],
    check=Holds(change={kappa2: a**5, u: b**5}),
)

level = sigma**2 * log(1 + n) / n
whole_k = ceiling(real_k.subs(u, level))
rate = added(
    "convex/theorem-explicit/rate",
    r"If $0 \le \phi_0'' \le \kappa_2$ on $[0, 1]$, the risk has the logarithm to the power 4/5, "
    "where Theorem 2.2 has the whole of it.",
    printed=le(risk, balanced.subs(u, level) + FACTOR * level),
    check=Holds(
        using=[smooth.at({k: whole_k}), balance.at({u: level, k: whole_k})],
        change={kappa2: a**5, sigma: sqrt(n * b**5 / log(1 + n))},
        family={n: 2, risk: sigma**2},
        steps=TEST,
    ),
)
