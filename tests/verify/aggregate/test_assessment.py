"""Coverage of the gap's interval and errors of the recommendation, where the truth is known.

In each problem the columns' errors are `signal @ loadings - noise`, with independent unit-variance
signals. So every risk is a known quadratic form, and the oracle comes from SciPy's NNLS.
`pytest -m slow -s` on this file prints the table of docs/methods/aggregation.md.
"""

import math
import zlib
from typing import NamedTuple

import numpy as np
import pytest
from scipy.optimize import nnls

from riskbounds.reports.figures import draw
from riskbounds.verify.aggregate.assessment import assess
from riskbounds.verify.aggregate.result import select_or_combine


class Problem(NamedTuple):
    name: str
    n: int
    loadings: np.ndarray
    noise: str = "normal"
    weight_spread: float = 0  # Of the logarithms of weights that say nothing about the errors.

    def assessed(self, rng):
        w = rng.lognormal(0, self.weight_spread, self.n) if self.weight_spread else None
        return assess(*self.draw(rng), w=w)

    def draw(self, rng):
        signal = rng.standard_normal((self.n, len(self.loadings)))
        noise = {
            "normal": lambda: rng.standard_normal(self.n),
            "heavy": lambda: rng.standard_t(5, self.n) * math.sqrt(3 / 5),
            "skewed": lambda: rng.exponential(size=self.n) - 1,
            "uneven": lambda: rng.standard_normal(self.n) * signal[:, -1],
        }[self.noise]()
        truth = 3 * rng.standard_normal(self.n)
        return truth[:, None] + signal @ self.loadings, truth + noise

    def risk(self, weights):
        return 1 + np.sum((self.loadings @ weights) ** 2)

    @property
    def gap(self):
        rows, width = self.loadings.shape
        weights = nnls(np.vstack([self.loadings, np.ones(width)]), np.eye(rows + 1)[-1])[0]
        best = 1 + (self.loadings**2).sum(axis=0).min()
        return round(best - self.risk(weights / weights.sum()), 12)


def around(width, size, lean=0.0):
    """A first column with an error of size `lean`, and others that add their own errors to it.

    With lean > 0 the second one errs the opposite way; with lean < 0 all the others err further.
    """
    loadings = np.diag([abs(lean)] + [size] * (width - 1))
    loadings[0, 1:] = abs(lean) if lean > 0 else 2 * abs(lean)
    if lean > 0:
        loadings[0, 1], loadings[1, 1] = -size, 0
    return loadings


def independent(width, low, high):
    return np.diag(np.linspace(low, high, width))


def factors(width, size):
    shared = np.random.default_rng(1).uniform(-0.3, 1, (4, width))
    return size * np.vstack([shared, 0.3 * np.eye(width)])


PROBLEMS = [
    Problem("One true column", 200, around(2, 0.5)),
    Problem("One true column", 500, around(5, 0.5)),
    Problem("One true column", 1000, around(20, 1)),
    Problem("One true column", 200, around(50, 0.5)),
    Problem("One true column", 1000, around(120, 3)),
    Problem("One true column", 100, around(300, 1)),
    Problem("One true column", 30, around(4, 1)),
    Problem("One true column", 300, around(10, 1), "heavy"),
    Problem("One true column", 300, around(3, 1), "uneven"),
    Problem("One column far ahead", 500, around(5, 0.5, -0.6)),
    Problem("One column just ahead", 500, around(10, 0.5, -0.2)),
    Problem("Opposite errors", 400, around(2, 1, 0.05)),
    Problem("Opposite errors", 400, around(2, 1, 0.1)),
    Problem("Opposite errors", 400, around(2, 1, 0.2)),
    Problem("Opposite errors", 400, around(2, 1, 0.42)),
    Problem("Opposite errors", 400, around(20, 1, 0.2)),
    Problem("Opposite errors", 400, around(20, 1, 0.6)),
    Problem("Equally good", 20, independent(3, 1, 1)),
    Problem("Equally good", 450, independent(2, 0.5, 0.5)),
    Problem("Equally good", 500, independent(10, 0.5, 0.5)),
    Problem("Equally good", 200, independent(100, 0.5, 0.5)),
    Problem("Nearly the same", 300, independent(5, 0.03, 0.03)),
    Problem("Unequal", 500, independent(8, 0.3, 1)),
    Problem("Unequal", 100, independent(5, 0.5, 2), "skewed"),
    Problem("Unequal", 100, independent(5, 3, 5)),
    Problem("Unequal", 100, independent(300, 0.5, 2)),
    Problem("Shared errors", 1000, factors(12, 0.5)),
    Problem("Shared errors", 300, factors(40, 1), "heavy"),
    Problem("Nearly the same", 300, independent(20, 0.1, 0.1)),
    Problem("Nearly the same", 300, independent(3, 0.1, 0.1)),
    Problem("One true column", 500, around(5, 0.5), weight_spread=1),
    Problem("Opposite errors", 400, around(2, 1, 0.2), weight_spread=1),
    Problem("Equally good", 500, independent(10, 0.5, 0.5), weight_spread=1),
    Problem("Equally good", 500, independent(10, 0.5, 0.5), weight_spread=2),
]


class Findings(NamedTuple):
    coverage: float
    width: float
    separation: float
    right: float
    wrong: float


def study(problem, reps, seed):
    """`separation` is the true saving of "convex" over "select" in standard errors: the smaller
    of the reported error and the actual spread. `width` is over the estimate's central range."""
    key = zlib.crc32(f"{problem.name}{problem.loadings.sum():.3f}".encode())
    rng = np.random.default_rng([seed, key, problem.n])
    found = [problem.assessed(rng) for _ in range(reps)]
    estimate, low, high = np.array([a.gap[:3] for a in found]).T
    spread = np.ptp(np.quantile(estimate, [0.025, 0.975]))
    width = np.median(high - low)
    saving = np.mean(
        [
            problem.risk(a.fits["select"].weights) - problem.risk(a.fits["convex"].weights)
            for a in found
        ]
    )
    value, se = np.array([a.savings["convex"][:2] for a in found]).T
    error = min(value.std(), se.mean())
    said = [a.recommendation for a in found]
    right, wrong = ("combine", "select") if saving > 0 else ("select", "combine")
    return Findings(
        np.mean((low <= problem.gap) & (problem.gap <= high)),
        width and (width / spread if spread else math.inf),
        saving / error if error else 0.0,
        said.count(right) / reps,
        said.count(wrong) / reps,
    )


def label(problem):
    kind = f"weights exp({problem.weight_spread}Z)" if problem.weight_spread else problem.noise
    return f"{problem.name}, n = {problem.n}, M = {problem.loadings.shape[1]}, {kind}"


def check(problem, found):
    assert found.coverage >= 0.9
    assert found.wrong <= 0.05
    assert found.right >= 0.8 or abs(found.separation) < 4
    # Between near ties the estimate stays near zero, while a gap of noise size remains possible.
    near_ties = problem.name in ("One column just ahead", "Nearly the same")
    # Where a few rows hold most of the weight, the interval has few degrees of freedom.
    assert found.width <= (2.5 if near_ties or problem.weight_spread > 1 else 2)


@pytest.mark.parametrize("problem", [PROBLEMS[i] for i in (1, 14, 21)], ids=label)
def test_intervals_cover_and_recommendations_are_right(problem):
    check(problem, study(problem, 200, seed=0))


@pytest.mark.slow
@pytest.mark.parametrize("problem", PROBLEMS, ids=label)
def test_intervals_cover_and_recommendations_are_right_on_every_problem(problem):
    found = study(problem, 1000, seed=1)
    print(  # noqa: T201
        f"\n| {label(problem)} | {problem.gap:.2g} | {found.coverage:.1%} | {found.width:.2f} "
        f"| {found.separation:.1f} | {found.right:.1%} | {found.wrong:.1%} |"
    )
    check(problem, found)


def test_a_few_heavy_rows_do_not_make_the_interval_too_sure():
    problem = Problem("Equally good", 100, independent(4, 1, 1), weight_spread=2)
    assert study(problem, 60, seed=0).coverage >= 0.9


def test_a_suspect_column_with_weight_is_named_in_the_conclusion_and_first_in_its_note():
    rng = np.random.default_rng(0)
    y = rng.normal(40, 5, 500)
    model = y + rng.normal(5, 3, 500)
    columns = np.c_[rng.normal(90, 1, (500, 6)), model, abs(model - y)]
    result = select_or_combine(columns, y, [*"abcdef", "model", "error"])
    assert result.weights["convex"]["error"] > 0.05
    assert 'of the weight is on "error"' in result.conclusion
    assert 'the mean: "error"' in result.notes[0]


def test_the_conclusion_gives_the_weights_and_the_plot_names_the_columns():
    y = np.sin(np.arange(50.0))
    result = select_or_combine(np.c_[y + 3, y - 1], y, ["<b>high", "$low$"])
    assert 'Use 0.750 × "$low$" + 0.250 × "<b>high".' in result.conclusion
    svg = draw(result.exhibits[0], "plot").svg
    assert svg.index(">$low$</text>") < svg.index(">&lt;b&gt;high</text>")
