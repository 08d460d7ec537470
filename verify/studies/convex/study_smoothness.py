"""Remarks 2.1 and 2.4: convexity against two derivatives, which piecewise lines stand for."""

from riskbounds.proofs import Claim, Context
from riskbounds.verify import engine
from riskbounds.verify.records import Figure
from riskbounds.verify.simulate.estimators import as_callable, lse
from riskbounds.verify.simulate.problems import Regression
from riskbounds.verify.simulated import Comparison, Simulated, Study, series

SIZES = (10**3, 10**4, 10**5)
TRUTHS = {"x²": "x**2", "|x − 1/π|": "abs(x - 1/pi)"}


def _study(claim: Claim, context: Context) -> Study:
    points = 10**8 if context.depth == "full" else 4 * 10**6
    estimators = {"lse": lse, "lines": as_callable("piecewise")}
    ratios = {}
    for label, truth in TRUTHS.items():
        cells = [Regression(truth).cell(n, min(points // n, points // 20_000)) for n in SIZES]
        tallies = engine.run(cells, estimators, context.seed, context.jobs)
        ratios[label] = [tally.ratio("lse", "lines") for tally in tallies]
    smooth, kinked = ratios.values()
    comparisons = [
        Comparison("the kink over x², n = 100,000", kinked[-1].over(smooth[-1]), "<=", 1 / 2)
    ]
    for n, ratio in zip(SIZES, smooth, strict=True):
        comparisons += [
            Comparison(f"x², n = {n:,}", ratio, *side) for side in ((">=", 1 / 3), ("<=", 3))
        ]
    figure = Figure(
        "The LSE beside piecewise lines",
        "n",
        "ratio of the risks",
        [series(label, SIZES, found) for label, found in ratios.items()],
        "Paired, with σ = 0.1. Bars are two standard errors.",
        log_x=True,
        log_y=True,
    )
    return Study(comparisons, exhibits=[figure])


against_lines = Claim(
    "convex/remark-2.4/against-piecewise-lines",
    "Take the LSE's risk over that of piecewise lines on cross-validated equal cells, with "
    "$\\sigma = 0.1$. At $x^2$ it stays between 1/3 and 3 from $n = 10^3$ to $10^5$. At "
    "$|x - 1/\\pi|$ and $n = 10^5$ it is at most half of what it is at $x^2$.",
    check=Simulated(_study),
    supports=["convex/remark-2.1", "convex/remark-2.4"],
    origin="added",
)
