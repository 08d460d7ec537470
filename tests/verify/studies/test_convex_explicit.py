import runpy
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import isotonic_regression, nnls

from riskbounds.proofs import Context, Outcome, value_of
from riskbounds.proofs.sources.convex import explicit
from riskbounds.proofs.sources.convex.notation import kappa2, n, sigma
from riskbounds.reports.page import page
from riskbounds.verify import engine
from riskbounds.verify.audit import audit
from riskbounds.verify.audit.run import record
from riskbounds.verify.engine.moments import Moments
from riskbounds.verify.records import AuditResult, Table
from riskbounds.verify.simulate import simulate
from riskbounds.verify.simulate.estimators import lse
from riskbounds.verify.simulate.problems import Regression
from riskbounds.verify.simulate.truths import evaluate
from riskbounds.verify.simulated import Comparison
from riskbounds.verify.studies.convex.explicit import UpperBounds, sandwich, simulated_dimensions
from riskbounds.verify.studies.convex.hypercube import Vertex
from riskbounds.verify.studies.convex.ladder import CURVATURE
from riskbounds.verify.studies.convex.polygons import Polygons
from riskbounds.verify.studies.convex.study_explicit import both_sides

TRUTHS = (
    *("x**2", "exp(4x)", "-sqrt(x)", "1/(x + 0.05)"),
    *("1 + x", "|x - 1/pi|", "20 max(1 - 5x, 0, 3x - 2)", "max(0, x - 0.99)"),
    *("-x**2", "sin(6 pi x)/5 + x**2", "sign(x - 0.4)", "(x - 1/2)**3"),
)
DESIGNS = {
    "even": lambda u: u,
    "skewed": lambda u: u**4,
    "clustered": lambda u: (np.floor(4.999 * u) + 0.01 * u) / 4.01,
    "geometric": lambda u: 1e-9 ** (1 - u),
}


def convex_gain(x, noise):
    """The squared norm of the projection on the convex cone, by SciPy."""
    basis = np.column_stack([x**0, -(x**0), x, -x, np.maximum(x[:, None] - x[1:-1], 0)])
    return noise @ noise - nnls(basis / np.linalg.norm(basis, axis=0), noise, maxiter=9999)[1] ** 2


def rising_gain(noise):
    return np.sum(np.maximum(isotonic_regression(noise).x, 0) ** 2) if len(noise) else 0.0


def test_the_four_monotone_cones_bound_the_convex_one_on_every_draw():
    rng, slack = np.random.default_rng(0), []
    for _ in range(200):
        x = np.cumsum(rng.lognormal(0, 2, rng.integers(2, 12)))
        z = rng.standard_normal(len(x))
        turn = max(rising_gain(-z[:j]) + rising_gain(-z[j:][::-1]) for j in range(len(x) + 1))
        slack.append(rising_gain(z) + rising_gain(z[::-1]) + turn - convex_gain(x, z))
    assert abs(min(slack)) < 1e-9


def test_the_cycles_give_the_exponential_moment():
    """At t = 3/8 the moment has no variance to simulate it by, so this takes a smaller t."""
    rng, t = np.random.default_rng(0), 0.1
    found = Moments.of([np.exp(t * rising_gain(rng.standard_normal(9))) for _ in range(4000)])
    per_cycle = (1 + (1 - 2 * t) ** -0.5) / 2
    gap = found.measured().scaled(1, -np.prod(1 + (per_cycle - 1) / np.arange(1, 10)))
    assert abs(gap.value) < gap.margin(0.01) < 0.02


@pytest.mark.parametrize("design", ["even", "geometric"])
def test_counting_knots_gives_the_mean_squared_norm(design):
    x, rng = DESIGNS[design](np.arange(1, 25) / 24), np.random.default_rng(0)
    blocks = x[:2], x[2:10], x[10:]
    gains = [sum(convex_gain(b, rng.standard_normal(len(b))) for b in blocks) for _ in range(800)]
    counted = simulated_dimensions(x, 24, x[[2, 10]], 300, seed=0)
    gap = counted.minus(Moments.of(gains).measured())
    assert abs(gap.value) < gap.margin(0.005) < 0.7


@pytest.mark.parametrize(("truth", "design"), list(product(TRUTHS[::3], DESIGNS)))
def test_no_function_with_those_corners_is_nearer_than_the_distance_claimed(truth, design):
    x = DESIGNS[design](np.arange(1, 61) / 60)
    f = evaluate(truth, x)
    alpha = Polygons(x, lse(x, f).fitted, f).cheapest(lambda k, far: far**2 + k * 1e-4)
    ends = np.r_[x[0], alpha.corners, x[-1]]
    hats = np.column_stack([np.interp(x, ends, hat) for hat in np.eye(len(ends))])
    nearest = np.sqrt(np.mean((f - hats @ np.linalg.lstsq(hats, f)[0]) ** 2))
    assert alpha.distance >= nearest - 1e-9


def judged(truths, sizes, points):
    """Each problem's verdicts: derived, with simulated δ, and that with a quarter of the noise."""
    quarter = explicit.oracle.printed.rhs.xreplace({sigma: sigma / 2})
    problems = list(product(truths, DESIGNS, sizes))
    for index, (truth, design, size) in enumerate(problems):
        x, noise = DESIGNS[design](np.arange(1, size + 1) / size), (0.1, 1, 0.01)[index % 3]
        mean = evaluate(truth, x)
        cell = engine.Cell(
            truth + design, Vertex(x, mean, noise), size, max(40, min(2000, points // size))
        )
        risk, upper = engine.run([cell], {"": lse})[0].risk(""), UpperBounds(x, mean, noise)
        assert not risk.failures
        bounds = upper.derived(), upper.simulated(), upper.simulated(quarter)
        yield [Comparison("", risk, "<=", bound).judge(0.01 / len(problems)) for bound in bounds]


@pytest.mark.parametrize(
    ("truths", "sizes", "points"),
    [
        (TRUTHS[::4], [30], 6000),
        pytest.param(TRUTHS, [3, 5, 10, 100, 1000, 10_000, 100_000], 10**6, marks=pytest.mark.slow),
    ],
)
def test_no_risk_contradicts_either_form_and_a_quarter_of_the_variance_fails(truths, sizes, points):
    derived, simulated, cut = zip(*judged(truths, sizes, points), strict=True)
    assert set(derived) == {"holds"}
    assert "contradicted" not in simulated
    assert cut.count("contradicted") > len(cut) / 4


@pytest.mark.parametrize(
    "size", [100, *(pytest.param(size, marks=pytest.mark.slow) for size in (1000, 10**4, 10**5))]
)
def test_at_a_parabola_the_bounds_are_near_the_risk_and_each_other(size):
    problem = Regression("x**2")
    risk = engine.run([problem.cell(size, 1000)], {"": lse})[0].risk("").value
    upper = UpperBounds.of(problem, size)
    ends = sandwich(upper, CURVATURE, (1, 1))
    rate = value_of(explicit.rate.printed.rhs, {n: size, sigma: 0.1, kappa2: 2})
    assert risk < upper.simulated() < 3.5 * risk < upper.derived() < min(25 * risk, rate)
    assert ends.lower < risk < ends.simulated < min(40 * ends.lower, ends.derived)


@pytest.mark.parametrize("truth", ["1e9 + x**2", "1e20 sin(40x)", "1/x"])
def test_no_built_in_bound_is_contradicted_at_extreme_scales(truth):
    options = {"design": ["jittered", "random"], "coverage": False, "reps": 16, "jobs": 1}
    found = simulate(truth, n=[1, 2, 40], sigma=[1e-7, 1e5], **options).known_bounds
    assert found
    assert "contradicted" not in [bound.verdict for bound in found]


def test_the_sandwich_is_on_the_first_screen_only_while_it_is_supported():
    table = Table("Both sides", ["n"], [[100]], first_screen=True)
    for verdict in ("supported", "refuted"):
        claim = record(both_sides, Outcome(verdict, "", exhibits=[table]))
        html = page(AuditResult(title="", conclusion="", claims=[claim]))
        assert ("Both sides" in html.partition("<nav>")[0]) == (verdict == "supported")


@pytest.mark.slow
def test_the_isotonic_example_is_derived_and_fails_with_half_its_bound():
    path = Path(__file__).parents[3] / "examples" / "isotonic_bound.py"
    verdicts = {claim.id: claim.verdict for claim in audit(str(path), jobs=1).claims}
    assert verdicts.pop("isotonic/bound") == "derived"
    assert sorted(verdicts.values()) == ["cited", "proved", "proved", "supported", "supported"]
    true = runpy.run_path(str(path))["simulated"]
    false = replace(true, printed=true.printed.lhs <= true.printed.rhs / 2)
    assert false.check(false, Context()).verdict == "refuted"
