from itertools import combinations

import numpy as np
import pytest
from scipy import integrate, stats

from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Measured
from riskbounds.verify.simulate.estimators import lse
from riskbounds.verify.simulate.problems import GAPS, NOISES, Regression, fixed_design
from riskbounds.verify.simulate.truths import evaluate
from riskbounds.verify.studies.convex import polygons
from riskbounds.verify.studies.convex.bound_terms import bound_terms
from riskbounds.verify.studies.convex.curvature import curved_stretches, is_convex
from riskbounds.verify.studies.convex.ladder import evaluate_bound, exact_rungs, hypercube, radius

# n times the risk over sigma^2, with its standard error, from an independent simulation.
TABLE = {
    "x": [(4.43, 0.02), (5.46, 0.04), (6.50, 0.09)],
    "abs(x - 1/2)": [(6.70, 0.03), (8.31, 0.05), (9.58, 0.11)],
    "x**2": [(6.60, 0.03), (9.80, 0.05), (14.4, 0.1)],
}


@pytest.mark.parametrize("effort", [1, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.parametrize("truth", TABLE)
def test_the_engine_reproduces_the_known_risks(truth, effort):
    cells = [
        Regression(truth).cell(n, reps * effort)
        for n, reps in ((100, 5000), (1000, 2000), (10_000, 500))
    ]
    for cell, tally, known in zip(cells, engine.run(cells, {"": lse}), TABLE[truth], strict=True):
        gap = tally.risk("").scaled(cell.n / 0.01).minus(Measured(*known))
        assert abs(gap.value) < gap.margin(0.01 / 9)


def test_the_ladder_has_the_known_rungs():
    assert hypercube(1000).m == 7
    assert exact_rungs(1000) == pytest.approx((3.22e-8, 1.43e-6, 3.31e-6), rel=2e-3)
    assert evaluate_bound(radius.printed, 1000) ** 2 == pytest.approx(3.30e-5, rel=2e-3)


def test_the_bayes_risk_is_the_mean_posterior_variance():
    cube, sigma = hypercube(100), 0.01

    def variance(distance):
        signal = np.sqrt(100 * distance) / sigma
        down, up = stats.norm(0).pdf, stats.norm(signal).pdf
        return integrate.quad(lambda z: down(z) * up(z) / (down(z) + up(z)) / 2, -12, 15)[0]

    expected = sum(distance * variance(distance) for distance in cube.distances)
    assert cube.bayes_risk(sigma) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("blocks", [8, 512])
@pytest.mark.parametrize("truth", ["x**2", "exp(3*x)", "abs(x - 0.3)", "-sqrt(x)"])
def test_no_spline_beats_the_lower_end_of_the_bracket(truth, blocks, monkeypatch):
    monkeypatch.setattr(polygons, "BLOCKS", blocks)
    x, sigma = fixed_design("jittered", 40), 0.1
    f = evaluate(truth, x)
    costs = []
    for pieces in range(1, 5):
        for knots in combinations(np.linspace(0.05, 0.95, 19), pieces - 1):
            basis = np.column_stack([x**0, x, *(np.maximum(x - t, 0) for t in knots)])
            residual = f - basis @ np.linalg.lstsq(basis, f)[0]
            costs.append(np.mean(residual**2) + sigma**2 * pieces**1.25 / 40)
    found = bound_terms(polygons.Polygons(x, f), sigma, 1)
    assert found.low <= min(costs) * (1 + 1e-9)
    assert found.low <= found.high
    assert blocks == 8 or found.high <= 1.1 * min(costs)
    assert found.distance == pytest.approx(np.std(f - np.polyval(np.polyfit(x, f, 1), x)))


def test_the_bracket_closes_on_a_piecewise_affine_truth():
    x = fixed_design("equispaced", 10_000)
    found = bound_terms(polygons.Polygons(x, np.abs(x - 1 / np.pi) + np.abs(x - 0.8)), 0.1, 1)
    assert (found.low, found.high) == pytest.approx([0.01 * 3**1.25 / 10_000] * 2, rel=1e-6)


@pytest.mark.parametrize("design", GAPS)
def test_the_fixed_designs_meet_condition_3(design):
    x = fixed_design(design, 1000)
    gaps = 1000 * np.diff(x)
    assert GAPS[design][0] - 1e-9 <= gaps.min() <= gaps.max() <= GAPS[design][1] + 1e-9
    assert 0 < x[0] < x[-1] <= 1


@pytest.mark.parametrize("noise", NOISES)
def test_every_noise_has_the_variance_asked_for(noise):
    _, y = Regression("0", 2.0, noise=noise).draw(np.random.default_rng(0), 200_000)
    assert np.mean(y**2) == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2", 0.0625),
        ("3x", 0.75),
        ("|x - 1|", 0.75),
        ("np.exp(4*x)", np.e),
        ("1/2", 0.5),
        ("max(x, 1e-1)²", 0.0625),
        ("(x - 1)**3", -(0.75**3)),
        ("Piecewise((1, x < 1/2), (2, True))", 1),
    ],
)
def test_truths_are_read_as_people_type_them(text, value):
    assert evaluate(text, np.array([0.25])) == pytest.approx([value])


@pytest.mark.parametrize(
    ("truth", "convex"),
    [
        ("x**2", True),
        ("1e6 + 3*x", True),
        ("-log(x)", True),
        ("|x - 1/pi|", True),
        ("sqrt(x)", False),
        ("(x - 0.01)**3", False),
        ("1000 + x - x**2/1e4", False),
    ],
)
def test_convexity_is_told_from_its_absence(truth, convex):
    assert is_convex(truth) == convex


def test_curvature_is_found_only_where_it_is_positive_and_bounded():
    whole = next(s for s in curved_stretches("exp(3*x)") if (s.a, s.b) == (0, 1))
    assert (whole.kappa1, whole.kappa2) == pytest.approx((9, 9 * np.e**3), rel=1e-3)
    assert min(s.a for s in curved_stretches("x**4")) > 0
    assert not any(s.a < 0.3 < s.b for s in curved_stretches("x**2 + abs(x - 0.3)"))
    assert not curved_stretches("abs(x - 0.3)")
