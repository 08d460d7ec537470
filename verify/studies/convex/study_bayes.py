"""The Bayesian convex spline beside the LSE and the bounds. Throughout, xᵢ = i/n and σ = 0.1."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Integer, Rational

from riskbounds.proofs import Claim, Context, value_of
from riskbounds.proofs.sources.convex import bounds
from riskbounds.proofs.sources.convex.section_5 import eq_31
from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Array, Measured, Moments
from riskbounds.verify.records import Figure, Table
from riskbounds.verify.simulate.estimators import as_callable
from riskbounds.verify.simulate.problems import COVERAGE, Regression
from riskbounds.verify.simulated import Comparison, Simulated, Study, series
from riskbounds.verify.studies.convex.bound_terms import terms_of
from riskbounds.verify.studies.convex.ladder import exact_rungs, worst_risks

if TYPE_CHECKING:
    from riskbounds.estimators.bayes.spline import Spline

PLACE = "The Bayesian spline"
CONVEX = {"x²": Regression("x**2"), "|x − 1/π|": Regression("abs(x - 1/pi)"), "x": Regression("x")}
WAVY = "x² + sin(6πx)/5"
PROBLEMS = CONVEX | {WAVY: Regression("x**2 + sin(6*pi*x)/5", from_projection=True)}
REPLICATES = {"quick": {100: 50, 1000: 40}, "full": {100: 300, 1000: 200, 100_000: 50}}
SIZES = "$n = 100$ and $1000$ (and $10^5$ at full depth)"
NAMES = {"bayes": "the spline", "lse": "the LSE"}
BATCHES = 40


@cache
def _tallies(context: Context) -> dict[tuple[str, int], engine.Tally]:
    cells = {
        (label, n): problem.cell(n, reps)
        for label, problem in PROBLEMS.items()
        for n, reps in REPLICATES[context.depth].items()
    }
    both = {name: as_callable(name) for name in NAMES}
    found = engine.run(list(cells.values()), both, context.seed, context.jobs)
    return dict(zip(cells, found, strict=True))


def _span(comparisons: list[Comparison]) -> str:
    values = [comparison.measured.value for comparison in comparisons]
    return f"{min(values):.2f} to {max(values):.2f}"


def _against_lse(claim: Claim, context: Context) -> Study:
    comparisons = [
        Comparison(
            f"{label}, n = {n:,}", tally.ratio("bayes", "lse"), "<=", value_of(claim.printed)
        )
        for (label, n), tally in _tallies(context).items()
        if label in CONVEX
    ]
    return Study(comparisons, f"The ratio is {_span(comparisons)}.")


risk = Claim(
    "convex/bayes/risk",
    "On the same data, the posterior mean of the Bayesian spline has no more risk than the LSE, "
    f"for the truths $x^2$, $|x - 1/\\pi|$ and $x$, with $\\sigma = 0.1$ and {SIZES}.",
    lead=r"\text{risk of the spline} \,/\, \text{risk of the LSE} \le",
    printed=Integer(1),
    check=Simulated(_against_lse),
    origin="added",
    place=PLACE,
)


def _against_bound(claim: Claim, context: Context) -> Study:
    tallies, sizes = _tallies(context), list(REPLICATES[context.depth])
    rows: list[list[Any]] = []
    comparisons, curves = [], []
    for (label, n), tally in tallies.items():
        parts = terms_of(PROBLEMS[label], n)
        bound = parts.bound(claim.printed, parts.low)
        comparisons.append(Comparison(f"{label}, n = {n:,}", tally.risk("bayes"), "<=", bound))
        risks = [tally.risk(name).record() for name in NAMES]
        rows.append([label, n, *risks, tally.ratio("bayes", "lse").record(), bound])
    for label in PROBLEMS:
        ratios = [tallies[label, n].ratio("bayes", "lse") for n in sizes]
        curves.append(series(label, sizes, ratios))
    caption = f"For {WAVY}, risk is measured from the convex projection."
    axis = "risk of the spline over the LSE's"
    figure = Figure("The spline beside the LSE", "n", axis, curves, caption, log_x=True)
    columns = ["Truth", "n", "Spline", "LSE", "Ratio", "Bound, C = 1"]
    needed = max(c.measured.value / c.limit.value for c in comparisons)
    finding = f"The smallest C that these data require is about {needed:.2g}."
    return Study(comparisons, finding, [figure, Table("Risks", columns, rows, caption)])


upper_bound = Claim(
    "convex/bayes/upper-bound",
    "The spline's risk is at most the right side of Theorem 2.1 with $C = 1$, for $x^2$, "
    f"$|x - 1/\\pi|$ and $x$, with $\\sigma = 0.1$ and {SIZES}. So is its mean squared distance "
    "from the convex projection of $x^2 + \\sin(6\\pi x)/5$, as in Theorem 6.1. The paper proves "
    "these bounds for the LSE alone.",
    printed=bounds.bound_2_1,
    check=Simulated(_against_bound),
    origin="added",
    place=PLACE,
)


def _coverage(claim: Claim, context: Context) -> Study:
    rows: list[list[Any]] = []
    comparisons = []
    for (label, n), tally in _tallies(context).items():
        covered = {title: tally.risk(name, COVERAGE) for name, title in NAMES.items()}
        rows.append([label, n, *(share.record() for share in covered.values())])
        comparisons += [
            Comparison(f"{title}, {label}, n = {n:,}", share, ">=", value_of(claim.printed))
            for title, share in covered.items()
            if label in CONVEX
        ]
    caption = f"For {WAVY} the target is the convex projection, and nothing is claimed."
    table = Table("Coverage of the 95% bands", ["Truth", "n", "Spline", "LSE"], rows, caption)
    return Study(comparisons, f"They cover {_span(comparisons)}.", [table])


coverage = Claim(
    "convex/bayes/coverage",
    "On average over the design, the 95% bands of the spline and of the LSE cover the truth, for "
    f"$x^2$, $|x - 1/\\pi|$ and $x$, with $\\sigma = 0.1$ and {SIZES}.",
    lead=r"\text{coverage} \ge",
    printed=Rational(85, 100),
    check=Simulated(_coverage),
    origin="added",
    place=PLACE,
)


def _climb(claim: Claim, context: Context) -> Study:
    sizes, reps = ([100, 1000, 10_000], 40) if context.depth == "full" else ([100, 1000], 10)
    spline = {"bayes": as_callable("bayes", bands=False)}
    comparisons, gains = [], []
    for n in sizes:
        rungs, worst = exact_rungs(n, claim.printed), worst_risks(spline, n, reps, context)["bayes"]
        comparisons += [
            Comparison(f"n = {n:,}: Bayes risk, (31)", Measured(rungs.bayes), ">=", rungs.printed),
            Comparison(f"n = {n:,}: the spline, Bayes risk", worst, ">=", rungs.bayes),
        ]
        gains.append(worst.value / rungs.bayes)
    finding = f"Its worst risk is {min(gains):.0f} to {max(gains):.0f} times the Bayes risk."
    return Study(comparisons, finding)


ladder = Claim(
    "convex/bayes/ladder",
    "The spline obeys the lower bounds of Theorem 5.1. For $\\phi_0 = x^2$, $\\sigma = 0.1$ and "
    "$n = 100$ and $1000$ (and $10^4$ at full depth), its worst risk at four vertices of the "
    "hypercube is at least the exact Bayes risk, which is at least the bound (31).",
    printed=eq_31.shown.conclusion,
    check=Simulated(_climb),
    supports=["convex/theorem-5.1/repair"],
    origin="added",
    place=PLACE,
)

SUMMARIES = ("f at the left end", "f in the middle", "f at the right end", "P(straight line)")


def _summaries(curves: Array, straight: Any) -> Array:
    return np.column_stack([curves[:, [0, curves.shape[1] // 2, -1]], straight])


def _weighted_prior(spline: "Spline", rng: np.random.Generator, size: int = 5000) -> Array:
    """The posterior summaries with no Markov chain: draws of the prior, weighted by the data."""
    p = spline.posterior
    beta = np.pad(p.prior.draw(size, rng), ((0, 0), (1, 0)))
    rss = p.squares + np.sum(beta * (beta @ p.gram - 2 * p.pull), axis=1)
    values = _summaries(spline.line + spline.unit * beta @ p.bends, ~beta.any(axis=1))
    means: Array = np.average(values, axis=0, weights=(rss / p.squares) ** (-p.dof / 2))
    return means


def _agree(claim: Claim, context: Context) -> Study:
    from riskbounds.estimators.bayes.fit import fit_spline
    from riskbounds.estimators.core.rows import prepare

    # Fixed data with a faint bend, for which both the spike and the slab matter.
    x = np.arange(1, 31) / 30
    y = x**2 / 2 + 0.1 * np.sqrt(2) * np.sin(np.arange(30) ** 2)
    rng = np.random.default_rng(context.seed)
    found = {}
    for sampler in ["gibbs", "pymc"][: 1 + (context.depth == "full")]:
        draws = 10_000 if sampler == "gibbs" else 1000
        fit = fit_spline(prepare(x, y), sampler=sampler, draws=draws, random_state=rng)
        spline, drawn = fit.sampled("The posterior")
        values = _summaries(drawn.curve.reshape(-1, len(fit.knots)), drawn.straight.ravel())
        found[sampler] = Moments.of(values.reshape(BATCHES, -1, len(SUMMARIES)).mean(axis=1))
    found["the weighted prior"] = Moments.of([_weighted_prior(spline, rng) for _ in range(BATCHES)])
    gibbs = found.pop("gibbs")
    comparisons = [
        Comparison(
            f"{summary}: Gibbs minus {name.replace('pymc', 'PyMC')}",
            gibbs.measured(column).minus(other.measured(column)),
            "==",
            value_of(claim.printed),
        )
        for name, other in found.items()
        for column, summary in enumerate(SUMMARIES)
    ]
    ran = "PyMC sampled." if "pymc" in found else "PyMC samples only at full depth."
    return Study(comparisons, f"Errors come from {BATCHES} batches. {ran}")


samplers_agree = Claim(
    "convex/bayes/samplers-agree",
    "On one data set of 30 rows, the Gibbs sampler's posterior means of the curve at three points, "
    "and its probability of a straight line, equal those from draws of the prior weighted by the "
    "likelihood. At full depth they also equal those from PyMC's NUTS.",
    lead=r"\text{difference} =",
    printed=Integer(0),
    check=Simulated(_agree),
    origin="added",
    place=PLACE,
)
