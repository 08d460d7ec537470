"""Section 1: the model, the estimator and the standing assumptions. Equations (1) to (4)."""

from sympy import E, log

from riskbounds.proofs import Claim, Definition, Equals, Follows, Holds, ge, positive, real
from riskbounds.proofs.sources.convex.notation import log_factor, n, spaced

left, middle, right, y = real("theta_{i-1} theta_i theta_{i+1} Y_i")
before, after = positive("h_i h_{i+1}")
one, other = real("p q")

eq_1 = Definition(
    "convex/eq-1",
    r"The model. The errors are independent and normal, with mean 0 and variance $\sigma^2$.",
    lead=r"Y_i = \phi_0(x_i) + \xi_i",
)

estimator = Definition(
    "convex/section-1/estimator",
    r"The least squares estimator, over the class $\mathcal{C}$ of convex functions on $[0, 1]$.",
    lead=r"\hat\phi_{ls} \in \arg\min_{\psi \in \mathcal{C}} \sum_i (Y_i - \psi(x_i))^2",
)

eq_2 = Definition(
    "convex/eq-2",
    "The loss.",
    lead=r"\ell^2(\phi, \psi) = \frac{1}{n} \sum_{i=1}^n (\phi(x_i) - \psi(x_i))^2",
)

eq_3 = Definition(
    "convex/eq-3",
    r"The design lies in $[0, 1]$, with nearly even gaps. The upper bounds are read for "
    r"$n \ge 2$: one point has no gap, so nothing would keep their logarithm positive.",
    lead=r"c_1 \le n (x_i - x_{i-1}) \le c_2",
)

eq_4 = Definition(
    "convex/eq-4",
    r"The ball around $\phi_0$.",
    lead=r"S(\phi_0, r) = \{\phi \in \mathcal{C} : \ell^2(\phi, \phi_0) \le r^2\}",
)

covering = Definition(
    "convex/section-1/covering",
    r"The least number of closed balls of radius $\epsilon$ that cover $\mathcal{F}$. Their "
    "centres may be any functions.",
    lead=r"M(\epsilon, \mathcal{F}, \rho)",
)

least_log = Claim(
    "convex/eq-3/least-log",
    "The logarithm in every bound stays above a positive constant. At $n = 2$ it can be below 1.",
    printed=ge(log_factor, log(E / 2)),
    given=spaced,
    check=Holds(),
    origin="added",
)

usual_log = Claim(
    "convex/eq-3/usual-log",
    "From three points on, that logarithm is at least 1.",
    printed=ge(log_factor, 1),
    given=[*spaced, n >= 3],
    check=Holds(),
    origin="added",
)

unique = Claim(
    "convex/section-1/unique",
    "The fitted values are unique: where two fits $p$ and $q$ differ, their average has a smaller "
    "squared error than they have on average, by this amount.",
    printed=(one - other) ** 2 / 4,
    check=Equals(((y - one) ** 2 + (y - other) ** 2) / 2 - (y - (one + other) / 2) ** 2),
    assumes=["The average of two convex functions is convex."],
)

constraints = Claim(
    "convex/section-1/constraints",
    "Convexity on the design is $n - 2$ linear constraints: at each inner point the rise in slope "
    "is this positive multiple of the gap below the chord.",
    printed=(1 / before + 1 / after)
    * ((after * left + before * right) / (before + after) - middle),
    check=Equals((right - middle) / after - (middle - left) / before),
    assumes=["A broken line is convex exactly when its slopes never fall."],
)

sub_gaussian = Claim(
    "convex/section-1/sub-gaussian",
    r"The upper bounds also hold for sub-Gaussian errors, with $\sigma$ read as their sub-Gaussian "
    "scale.",
    check=Follows(),
    uses=["convex/theorem-2.1", "convex/theorem-6.1", "convex/theorem-4.1"],
    assumes=[
        "The errors enter the proofs only through Theorems 4.1 and 6.2, and van de Geer's theorem "
        "asks only for independent, centred, sub-Gaussian errors."
    ],
)
