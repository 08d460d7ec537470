"""A bias-variance bound for a kernel smoother. Check it: riskbounds audit examples/kernel_bound.py

The smoother averages the y within h of x = 1/2, on the design x_i = i/n, and |f''| <= L.
"""

import numpy as np
from sympy import Rational, Sum

from riskbounds.proofs import Claim, Equals, Holds, Minimises, counting, positive, real, value_of
from riskbounds.verify import engine
from riskbounds.verify.simulated import Comparison, Simulated, Study

h, L, sigma = positive("h L sigma")
n, k = counting("n k")
j = real("j")

moment = Claim(
    "kernel/window",
    "The mean squared offset in a window of $2k + 1$ points.",
    printed=k * (k + 1) / (3 * n**2),
    check=Equals(Sum((j / n) ** 2, (j, -k, k)) / (2 * k + 1)),
)
bound = L**2 * h**4 / 9 + sigma**2 / (2 * n * h)
risk = Claim(
    "kernel/risk",
    "Squared bias plus variance is at most the bound, for $h = k/n$.",
    printed=(L * moment.printed / 2) ** 2 + sigma**2 / (2 * k + 1) <= bound.subs(h, k / n),
    check=Holds(),
    uses=[moment],
)
bandwidth = Claim(
    "kernel/bandwidth",
    "The bandwidth that minimises the bound.",
    printed=(9 * sigma**2 / (8 * L**2 * n)) ** Rational(1, 5),
    check=Minimises(bound, over=h),
)


class Parabola:
    def draw(self, rng, size):
        x = np.arange(1, size + 1) / size
        return x, x**2 + rng.standard_normal(size)

    def loss(self, fit):
        return (fit - 1 / 4) ** 2


def study(claim, context):
    smoother = {"box": lambda x, y: y[np.abs(x - 1 / 2) <= 0.3 + 1e-12].mean()}
    [tally] = engine.run([engine.Cell("x^2", Parabola(), 500, 4000)], smoother, context.seed)
    limit = value_of(claim.printed, {h: 0.3, n: 500, L: 2, sigma: 1})
    return Study([Comparison("n = 500, h = 0.3", tally.risk("box"), "<=", limit)])


text = "At $f = x^2$, $\\sigma = 1$, $n = 500$ and $h = 0.3$, the risk is at most the bound."
simulated = Claim("kernel/simulation", text, bound, check=Simulated(study), supports=[risk])
