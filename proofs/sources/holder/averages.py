"""Estimating the coefficients by sample averages: the basis bound, the variance and the split."""

from itertools import product

from sympy import Abs, Integer, Sum, Symbol, binomial, expand

from riskbounds.proofs import (
    Claim,
    Equals,
    Examples,
    Follows,
    Formula,
    Holds,
    counting,
    eq,
    le,
    nonnegative,
    real,
)
from riskbounds.proofs.sources.holder.notation import (
    AT_FLAT,
    BALANCE,
    C2,
    C3,
    COEFFICIENTS,
    FLAT,
    UNIT,
    L,
    d,
    estimation_error,
    m,
    n,
    r,
    risk,
    sigma,
    squared_bias,
)
from riskbounds.proofs.sources.holder.worked import EXAMPLES, corner_sum, examples

k, i = counting("k"), Symbol("i", integer=True)
x, P, slope, bend = real("x P {P'} {P''}")
f, phi, noise, theta, estimate = (
    Symbol(name, real=True)
    for name in ("f(X)", r"\phi_j(X)", "varepsilon", "theta_j", r"\hat\theta_j")
)
spread = nonnegative("v")
moment = Symbol(r"\mathbb{E}[Y^2 \phi_j(X)^2]", nonnegative=True)
corner = Symbol(r"\sum_j \phi_j(0)^2", positive=True)

legendre_equation = (1 - x**2) * bend - 2 * x * slope + k * (k + 1) * P
envelope = P**2 + (1 - x**2) * slope**2 / (k * (k + 1))
envelope_slope = envelope.diff(x) + envelope.diff(P) * slope + envelope.diff(slope) * bend

legendre = Claim(
    "holder/basis/legendre",
    "For the Legendre polynomial $P$ of degree $k$, by its equation, the slope of "
    "$P^2 + (1 - x^2) P'^2 / (k(k+1))$. It has the sign of $x$.",
    printed=2 * x * slope**2 / (k * (k + 1)),
    given=[eq(legendre_equation, 0)],
    check=Equals(envelope_slope),
    origin="added",
    place=COEFFICIENTS,
)

basis = Claim(
    "holder/basis",
    "The least $C_2$ with $\\sum_j \\phi_j(x)^2 \\le C_2 m^d$ for all $x$. It is the sum of "
    "$\\prod_i (2 s_i + 1)$ over the multi-indices with $|s| \\le r$.",
    lead="C_2 =",
    printed=Sum(binomial(d, i) * binomial(2 * d + r - i, 2 * d), (i, 0, r)),
    check=Follows(
        test=Examples(
            points=lambda: [
                {d: Integer(axes), r: Integer(degree), corner: corner_sum(axes, degree)}
                for axes, degree in product(range(1, 5), range(5))
            ],
            steps=[
                (
                    "The examples are the sums at a corner for $m = 1$ and $d, r \\le 4$, from the "
                    "monomials' Gram matrix.",
                    None,
                )
            ],
            equals=corner,
        )
    ),
    uses=[legendre],
    assumes=[
        "The sum is the same in every orthonormal basis, so take products of Legendre polynomials. "
        "By the sign of that slope each is largest at the ends, where its normalised square is "
        "$2 s_i + 1$. Shrinking the cube multiplies the squares by $m^d$.",
        "The sum over $|s| \\le r$ is the coefficient of $z^r$ in $(1+z)^d / (1-z)^{2d+1}$.",
    ],
    origin="reconstructed",
    place=COEFFICIENTS,
)


def given_x(polynomial: Formula) -> Formula:
    """The expectation, given X, of a quadratic in the noise."""
    return expand(polynomial).subs(noise**2, spread).subs(noise, 0)


unbiased = Claim(
    "holder/unbiased",
    "Each term of $\\hat\\theta_j$ has this mean given $X$, so $\\hat\\theta_j$ is unbiased.",
    lead=r"\mathbb{E}[Y \phi_j(X) \mid X] =",
    printed=f * phi,
    check=Equals(given_x((f + noise) * phi)),
    assumes=["As $X$ is uniform, the mean of $f(X) \\phi_j(X)$ is the inner product $\\theta_j$."],
    place=COEFFICIENTS,
)

second_moment = Claim(
    "holder/variance/second-moment",
    "The mean of $Y^2$ given $X$, where $v$ is the variance of the noise there.",
    printed=le(given_x((f + noise) ** 2), L**2 + sigma**2),
    given=[Abs(f) <= L, spread <= sigma**2],
    check=Holds(),
    place=COEFFICIENTS,
)

coefficient = Claim(
    "holder/variance/coefficient",
    "The mean squared error of one coefficient.",
    lead=r"\mathbb{E}(\hat\theta_j - \theta_j)^2 =",
    printed=(moment - theta**2) / n,
    check=Equals((n * moment + n * (n - 1) * theta**2) / n**2 - theta**2),
    uses=[unbiased],
    assumes=["By independence, each of the $n(n-1)$ cross terms has the mean $\\theta_j^2$."],
    origin="reconstructed",
    place=COEFFICIENTS,
)


def summed_errors(squares: Formula) -> Formula:
    """The bound on the coefficients' summed errors, if Σφⱼ² averages `squares`."""
    return coefficient.printed.subs({moment: second_moment.printed.rhs * squares, theta: 0})


variance_constant = Claim(
    "holder/variance/constant",
    "Drop $\\theta_j^2$, sum over $j$, and bound both $Y^2$ and $\\sum_j \\phi_j^2$.",
    lead="C_3 =",
    printed=C2 * (L**2 + sigma**2),
    check=Equals(summed_errors(C2 * m**d) / (m**d / n)),
    uses=[basis, second_moment, coefficient],
    place=COEFFICIENTS,
)

variance_bound = Claim(
    "holder/variance",
    "The estimation error, for every $f$ in the class and with that $C_3$.",
    printed=le(estimation_error, C3 * m**d / n),
    check=Holds(
        facts=[
            ("The constant is", eq(C3, variance_constant.printed)),
            ("Summed over $j$,", estimation_error <= summed_errors(C2 * m**d)),
        ],
        family=FLAT | {C3: variance_constant.printed.xreplace(UNIT | {C2: 1})},
        steps=AT_FLAT,
    ),
    uses=[variance_constant],
    assumes=["In an orthonormal basis, the squared norm is the sum of the squared coefficients."],
    origin="reconstructed",
    place=COEFFICIENTS,
)

excess = Claim(
    "holder/split/coefficient",
    "What one coefficient adds to $\\|\\hat f_m - f\\|_2^2 - \\|\\Pi_m f - f\\|_2^2$.",
    printed=(estimate - theta) ** 2,
    check=Equals((estimate**2 - 2 * estimate * theta) - (theta**2 - 2 * theta * theta)),
    assumes=[
        "For $g = \\sum_j c_j \\phi_j$, orthonormality gives "
        "$\\|g - f\\|_2^2 = \\|f\\|_2^2 + \\sum_j (c_j^2 - 2 c_j \\theta_j)$."
    ],
    origin="reconstructed",
    place=BALANCE,
)

split = Claim(
    "holder/split",
    "The risk is exactly the squared bias plus the estimation error.",
    printed=eq(risk, squared_bias + estimation_error),
    check=Follows(test=Examples(points=examples, steps=EXAMPLES)),
    uses=[excess],
    assumes=["Sum over the coefficients, and take expectations."],
    origin="reconstructed",
    place=BALANCE,
)
