"""The note's model, class, space and estimator, and the symbols for them."""

from sympy import S, Symbol, ceiling

from riskbounds.proofs import Definition, counting, nonnegative, positive, quantity

n, d = counting("n d")
r = Symbol("r", integer=True, nonnegative=True)
m, beta, L, C1, C2, C3 = positive("m beta L C_1 C_2 C_3")
sigma = nonnegative("sigma")

degree = ceiling(beta) - 1
standing = [r < beta, beta <= r + 1]

risk = quantity(r"\mathbb{E}\|\hat f_m - f\|_2^2")
squared_bias = quantity(r"\|f - \Pi_m f\|_2^2")
estimation_error = quantity(r"\mathbb{E}\|\hat f_m - \Pi_m f\|_2^2")

# The simplest case, and in it the exact errors at f = 1.
UNIT = dict.fromkeys([d, beta, L, sigma], S.One) | {r: S.Zero}
FLAT = UNIT | dict.fromkeys([estimation_error, risk], (2 * m - 1) / n)
AT_FLAT = [(r"A test: $f = 1$, with $d = \beta = L = \sigma = 1$.", None)]

MODEL = "Model, class and risk"
SPACE = "The approximation space"
COEFFICIENTS = "Estimating the coefficients"
BALANCE = "Balancing the two errors"

definitions = [
    Definition(
        "holder/model",
        "The data are $n$ independent copies of $(X, Y)$, with $Y = f(X) + \\varepsilon$ and $X$ "
        "uniform on $[0,1]^d$. Given $X$, the noise has mean 0 and variance at most $\\sigma^2$.",
        place=MODEL,
    ),
    Definition(
        "holder/class",
        "Reconstructed. Write $\\beta = r + \\alpha$ with $r$ whole and $0 < \\alpha \\le 1$. The "
        "class holds the $f$ with $|f| \\le L$ whose partial derivatives of order $r$ all change "
        "by at most $L \\|x - y\\|_2^\\alpha$ between any $x$ and $y$.",
        lead="r =",
        printed=degree,
        place=MODEL,
    ),
    Definition(
        "holder/risk",
        "The risk is the expected squared error, integrated over the unit cube.",
        printed=risk,
        place=MODEL,
    ),
    Definition(
        "holder/space",
        "For whole $m$, cut the unit cube into $m^d$ equal cubes. $S_m$ holds the functions that "
        "are a polynomial of total degree at most $r$ on each, $\\phi_j$ is an orthonormal basis "
        "of it, and $\\Pi_m f = \\sum_j \\theta_j \\phi_j$ is the nearest to $f$ in $L_2$.",
        place=SPACE,
    ),
    Definition(
        "holder/estimator",
        "Reconstructed. The estimator is $\\hat f_m = \\sum_j \\hat\\theta_j \\phi_j$, with "
        "$\\hat\\theta_j = \\frac{1}{n} \\sum_i Y_i \\phi_j(X_i)$.",
        place=COEFFICIENTS,
    ),
]
