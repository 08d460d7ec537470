"""The definitions of Section 5, and what its prose asserts around Theorem 5.1."""

from sympy import Rational, diff

from riskbounds.proofs import Claim, Definition, Equals, Follows, Holds, eq, le, positive
from riskbounds.proofs.deciding.roots import power_root
from riskbounds.proofs.sources.convex.notation import c1, kappa2, minimax_risk, n, sigma
from riskbounds.proofs.sources.convex.section_5 import radius

a, x, k, h = positive("a x k h")

neighbourhood = Definition(
    "convex/section-5/neighbourhood",
    "$N(\\phi_0)$ holds the convex functions within $\\rho$ of $\\phi_0$ at every point of "
    "$[0, 1]$.",
    radius.shown.conclusion,
    lead=radius.lead,
)

local_risk = Definition(
    "convex/section-5/minimax-risk",
    "The local minimax risk: the least worst-case risk over $N(\\phi_0)$, among all estimators.",
    minimax_risk,
    lead=r"\inf_{\hat\phi} \sup_{\phi \in N(\phi_0)} \mathbb{E}_\phi \ell^2(\phi, \hat\phi) =",
)

diameter = Claim(
    "convex/section-5/diameter",
    "The $\\ell^2$ diameter of $N(\\phi_0)$ is $n^{-4/5}$ times a factor free of $n$. It bounds "
    "the risk of every estimator with values in $N(\\phi_0)$.",
    lead=r"\sup_{\phi_1, \phi_2 \in N(\phi_0)} \ell^2(\phi_1, \phi_2) =",
    printed=(kappa2 * c1**2 * sigma**4) ** Rational(2, 5) * n ** Rational(-4, 5),
    check=Equals((2 * radius.printed) ** 2),
    uses=[radius],
    assumes=["Two members differ by at most $2\\rho$ everywhere, and $\\phi_0 \\pm \\rho$ do so."],
)

curvature = diff(x**k, x, 2).powsimp()

powers = Claim(
    "convex/section-5/powers",
    "For $k \\ge 2$ the curvature of $x^k$ lies between positive constants on $[a, 1]$, so $x^k$ "
    "is in $\\mathfrak{K}$ for a suitable choice of them. Unless $k = 2$, that needs $a > 0$.",
    printed=le(k * (k - 1) * a ** (k - 2), curvature) & le(curvature, k * (k - 1)),
    given=[k >= 2, a <= x, x <= 1],
    check=Holds(),
)

optimal = Claim(
    "convex/section-5/rate-optimal",
    "On $\\mathfrak{K}$ the least-squares estimator has the best rate, $n^{-4/5}$, up to "
    "logarithms. The lower half of this needs a design that reaches $[a, b]$.",
    check=Follows(),
    uses=["convex/theorem-2.2", "convex/theorem-5.1"],
    assumes=[
        "$\\mathfrak{L}(\\phi)$ is at most $\\mathfrak{L}(\\phi_0) + \\rho$ on $N(\\phi_0)$, so "
        "the upper bound is uniform there. Both conditions on $n$ hold once $n$ is large."
    ],
)

piecewise = Claim(
    "convex/section-5/piecewise-affine",
    "No piecewise affine function is in $\\mathfrak{K}$, and at those the least-squares estimator "
    "has the rate $1/n$, up to logarithms.",
    check=Follows(),
    uses=["convex/remark-2.2"],
    assumes=["Its second derivative is zero on part of every interval, and $\\kappa_1 > 0$."],
)

# At a cusp, a window of width h has squared bias h^2 and variance 1/(n h).
window = power_root(eq(h**2 / (1 / (n * h)), 1), h)

cusp = Claim(
    "convex/section-5/cusp",
    "The heuristic rate near a cusp is where a window's squared bias $h^2$ meets its variance "
    "$1/(n h)$.",
    printed=n ** Rational(-2, 3),
    check=Equals(window**2, steps=[("They meet at the width", window)]),
)

cusp_region = Claim(
    "convex/section-5/cusp-region",
    "That rate over a region of that width adds only the parametric rate to the global risk.",
    printed=1 / n,
    check=Equals(window * cusp.printed),
    uses=[cusp],
)
