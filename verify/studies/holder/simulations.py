"""The estimator itself, in simulation: against its exact risk, the bound, and least squares."""

from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from riskbounds.proofs import Claim, Context, ge, quantity
from riskbounds.proofs.sources.holder.averages import split
from riskbounds.proofs.sources.holder.conclusion import theorem
from riskbounds.proofs.sources.holder.notation import estimation_error, squared_bias
from riskbounds.verify.engine import Cell, Tally, run
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.records import Figure, Series, Table
from riskbounds.verify.simulated import Comparison, Simulated, Study, series
from riskbounds.verify.studies.holder.problems import DIMENSIONS, TRUTHS, Case, cases
from riskbounds.verify.studies.holder.quadrature import PLACE

REPLICATES = {"quick": 300, "full": 10_000}
SETTINGS = [(200, 1.0), (2000, 0.1)]  # Pairs of n and σ.
WHERE = f"{TRUTHS}, both at $n = 200$, $\\sigma = 1$ and at $n = 2000$, $\\sigma = 0.1$"
SWEPT, SWEPT_N, SWEEP = Case(1, 1, 0.1), 2000, [1, 2, 4, 8, 13, 32, 64]


def errors(X: Array, y: Array, fresh: Array, truth: Array, **options: Any) -> Array:
    from riskbounds.estimators import PiecewisePolynomial

    model = PiecewisePolynomial(box=(0, 1), **options).fit(X, y)
    return model.predict(fresh) - truth


def _tally(case: Case, n: int, context: Context, **estimators: Any) -> Tally:
    cell = Cell(f"holder {case}", case, n, REPLICATES[context.depth])
    return run([cell], estimators, context.seed, context.jobs)[0]


def _by_the_rule(case: Case, method: str) -> Any:
    """The estimator finds its own m, so a rule other than the note's would show in the risk."""
    return partial(errors, degree=None, smoothness=case.beta, method=method)


@cache
def _risks(context: Context) -> dict[tuple[Case, int], Measured]:
    return {
        (case, n): _tally(case, n, context, note=_by_the_rule(case, "projection")).risk("note")
        for n, sigma in SETTINGS
        for case in cases(sigma)
    }


def _exact(claim: Claim, case: Case, n: int, m: int) -> float:
    terms = {squared_bias: case.bias(m), estimation_error: case.variance(n, m)}
    return float(claim.printed.rhs.xreplace(terms))


def _agreement(claim: Claim, context: Context) -> Study:
    return Study(
        [
            Comparison(f"{case}, n = {n}", risk, "==", _exact(claim, case, n, case.cells(n)))
            for (case, n), risk in _risks(context).items()
        ]
    )


agreement = Claim(
    "holder/split/simulated",
    f"The simulated risk equals the two terms found by quadrature, for {WHERE}, at the note's $m$.",
    printed=split.printed,
    check=Simulated(_agreement),
    supports=[split],
    origin="added",
    place=PLACE,
)


def _sweep(claim: Claim, context: Context) -> Study:
    case, n, grid = SWEPT, SWEPT_N, range(1, SWEEP[-1] + 1)
    fits = {str(m): partial(errors, degree=0, cells=m, method="projection") for m in SWEEP}
    tally = _tally(case, n, context, **fits)
    risks = [tally.risk(name) for name in fits]
    chosen, best = case.cells(n), min(grid, key=partial(case.risk, n))
    curves = [
        Series("Squared bias", [*grid], [case.bias(m) for m in grid], "dashed"),
        Series("Variance", [*grid], [case.variance(n, m) for m in grid], "dashed"),
        Series("Exact risk", [*grid], [case.risk(n, m) for m in grid]),
        replace(series("Simulated risk", SWEEP, risks), style="markers"),
        Series(f"The note's m = {chosen}", [chosen] * 2, [case.bias(grid[-1]), case.risk(n, 1)]),
    ]
    caption = f"f(x) = x, {case}, n = {n}. Bars are two standard errors."
    title = "Bias, variance and risk against m"
    return Study(
        [
            Comparison(f"m = {m}", risk, "==", _exact(claim, case, n, m))
            for m, risk in zip(SWEEP, risks, strict=True)
        ],
        f"The note's m = {chosen} has {case.risk(n) / case.risk(n, best):.3g} times the exact risk "
        f"of the best, m = {best}.",
        [Figure(title, "m", "Squared error", curves, caption, log_x=True, log_y=True)],
    )


sweep = Claim(
    "holder/split/resolutions",
    "The same holds where either term dominates: for $f(x) = x$, $n = 2000$, $\\sigma = 0.1$ and "
    "seven values of $m$ from 1 to 64.",
    printed=split.printed,
    check=Simulated(_sweep),
    supports=[split],
    origin="added",
    place=PLACE,
)


def _under_bound(claim: Claim, context: Context) -> Study:
    return Study(
        [
            Comparison(f"{case}, n = {n}", risk, "<=", case.value(claim.printed.rhs, n))
            for (case, n), risk in _risks(context).items()
        ]
    )


under_bound = Claim(
    "holder/theorem/simulated",
    f"The simulated risk is under the theorem's bound for {WHERE}.",
    printed=theorem.shown.conclusion,
    given=theorem.given,
    check=Simulated(_under_bound),
    supports=[theorem],
    origin="added",
    place=PLACE,
)


def _price(claim: Claim, context: Context) -> Study:
    n, sigma = SETTINGS[-1]
    methods, comparisons = ("projection", "least-squares"), []
    columns = ["Case", "m", "Projection", "Least squares", "Ratio"]
    caption = "Risks on the same data sets and the same cubes."
    table = Table("What the projection loses to least squares", columns, [], caption)
    for case in (Case(d, beta, sigma) for d in DIMENSIONS for beta in (1, 2)):
        tally = _tally(case, n, context, **{name: _by_the_rule(case, name) for name in methods})
        ratio = tally.ratio(*methods)
        comparisons.append(Comparison(str(case), ratio, ">=", float(claim.printed.rhs)))
        figures = [*map(tally.risk, methods), ratio]
        table.rows.append([str(case), case.cells(n), *(figure.record() for figure in figures)])
    return Study(comparisons, exhibits=[table])


price = Claim(
    "holder/least-squares",
    "The projection's variance grows with $f^2 + \\sigma^2$, as chance in the design adds to the "
    "noise; that of least squares grows with about $\\sigma^2$ alone. For $x_1^\\beta/\\beta!$ "
    "with $\\beta$ = 1, 2 and $d$ = 1, 2, 3, at $n = 2000$, $\\sigma = 0.1$ and the note's $m$, "
    "the ratio of their risks is large.",
    printed=ge(quantity(r"R_{\text{projection}} / R_{\text{least squares}}"), 3),
    check=Simulated(_price),
    origin="added",
    place=PLACE,
)
