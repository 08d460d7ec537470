"""The paper's symbols."""

from sympy import E, Symbol, log

from riskbounds.proofs import Formula, counting, positive, quantity, substitute, unspecified

n, m, k = counting("n m k")
c1, c2, sigma, kappa1, kappa2 = positive("c_1 c_2 sigma kappa_1 kappa_2")
epsilon, r = positive("epsilon r")
C, R = positive("C R")
width = Symbol("(b-a)", positive=True)

log_factor = log(E * n / (2 * c1))

entropy = quantity(r"\log M(\epsilon, S(\phi_0, r), \ell)")
minimax_risk = quantity(r"\mathfrak{R}_n(\phi_0)")

# What (3) demands of the constants, for a design that fits inside [0, 1].
_fits = [c1 <= c2, c1 * (n - 1) <= n]

# The lower bounds also have the class K(a, b, kappa_1, kappa_2).
standing = [*_fits, kappa1 < kappa2, width <= 1]

# With one point (3) would say nothing of c_1, so the upper bounds take at least two.
spaced = [n >= 2, *_fits]

risk = quantity(r"\mathbb{E} \ell^2(\hat\phi_{ls}, \phi_0)")
some_C, some_c = unspecified("C"), unspecified("c")

# A step of algebra holds for every value of a constant, and of the logarithm.
any_c, c_0 = positive("c c_0")
Log = Symbol(r"\left(\log \frac{en}{2c_1}\right)", positive=True)
as_algebra = {some_C: C, some_c: any_c, log_factor: Log}


def in_full(step: Formula) -> Formula:
    """A step of algebra, at the paper's own logarithm, and with c_0 for its constant."""
    return substitute(step, {Log: log_factor, any_c: c_0})
