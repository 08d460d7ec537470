"""The closed-form lower bounds against exact risks, on functions built from their definition."""

import math
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from riskbounds.proofs import Context, value_of
from riskbounds.proofs.sources.convex import notation as paper
from riskbounds.proofs.sources.convex import section_3_2, section_5, section_5_cited
from riskbounds.proofs.sources.convex import section_3_2_repair as entropy
from riskbounds.proofs.sources.convex import section_5_repair as risk
from riskbounds.proofs.sources.convex import section_5_sharper as sharper
from riskbounds.proofs.sources.convex import section_7_1 as lemma
from riskbounds.proofs.sources.convex.codes import greedy_size
from riskbounds.proofs.sources.convex.coverage import after, before
from riskbounds.verify.studies.convex import lower_constants, packing
from riskbounds.verify.studies.convex.hypercube import Hypercube

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(80)
SIZES = [1, 2, 3, 4, 5, 8, 12, 17, 24, 40, 100, 400, 2000]
STUDIES = [400, pytest.param(20_000, marks=pytest.mark.slow)]


class Problem(NamedTuple):
    x: np.ndarray
    a: float
    b: float
    truth: object
    values: dict

    def meets(self, claim):
        sides = ([value_of(side, self.values) for side in (h.lts, h.gts)] for h in claim.given)
        return all(small <= large * (1 + 1e-12) + 1e-15 for small, large in sides)

    def at(self, formula):
        return value_of(formula, self.values)

    def bumps(self, h, points):
        """max(phi_0, alpha_i) - phi_0 at the points, a row for each cell of width h that fits."""
        ends = self.a + h * np.arange(math.floor((self.b - self.a) / h) + 1)[:, None]
        heights = self.truth(ends)
        lines = heights[:-1] + np.diff(heights, axis=0) / h * (points - ends[:-1])
        return np.maximum(lines - self.truth(points), 0)


def draw(rng):
    """A design within (3) that reaches [a, b], often only just, and a truth in the class."""
    n, spread = rng.choice(SIZES), rng.choice([1, 1, 1.01, 2, 10])
    gap = rng.choice([1, 0.5, 0.01]) / (n + 1)
    shares = [np.ones(n), np.zeros(n), rng.random(n), rng.integers(2, size=n)][rng.integers(4)]
    x = np.cumsum(np.r_[gap, gap * (shares + (1 - shares) / spread)[1:]])
    left, right = (rng.choice([1, 1, rng.random(), 0]) * gap for _ in "ab")
    a, b = x[0] - left, x[-1] + max(right, gap / 100)
    if rng.random() < 0.3:
        a, b = np.sort(rng.uniform(a, b, 2))
    kappa1 = 10 ** rng.uniform(-1, 2)
    kappa2 = kappa1 * rng.choice([1 + 1e-9, 1 + 1e-9, 1.1, 5])
    mean, swing = rng.choice([(0, 0), (1, 0), (0.5, 0.5)])
    speed = rng.uniform(1, 50) / (b - a)

    def truth(u):
        extra = mean * (u - a) ** 2 / 2 + swing * np.sin(speed * (u - a)) / speed**2
        return kappa1 * (u - a) ** 2 / 2 + (kappa2 - kappa1) * extra

    values = {paper.n: n, paper.c1: n * gap / spread, paper.c2: n * gap, paper.width: b - a}
    values |= {paper.kappa1: kappa1, paper.kappa2: kappa2, before: x[0] - a, after: b - x[-1]}
    return Problem(x, a, b, truth, values)


def tuned(problem, rng, cells, unknown, power):
    """Set `unknown` so that the paper's m is the largest allowed, or awkward to round, or any."""
    largest = problem.at(paper.n * paper.width / (4 * paper.c2)) * (1 - 1e-9)
    awkward = rng.choice([1, math.sqrt(2)]) * rng.integers(1, 8) * rng.choice([0.9999, 1.0001])
    m = min(largest, rng.choice([largest, awkward, 3.0001, 32.001, 10 ** rng.uniform(-2, 2)]))
    problem.values[unknown] = (value_of(cells, problem.values | {unknown: 1}) / m) ** power
    return m


def two_point_risk(squared, n, sigma):
    """The exact Bayes risk for two equally likely functions, at each squared distance."""
    snr = np.atleast_1d(n * squared / (4 * sigma**2))[:, None]
    return squared / 4 * (1 - np.tanh(snr + np.sqrt(snr) * NODES) @ WEIGHTS / WEIGHTS.sum())


def cube_risk(problem, h, drop):
    """The exact Bayes risk of a cube, once it is seen to be convex and inside N(phi_0)."""
    grid, rho = np.linspace(problem.a, problem.b, 1001), problem.at(section_5.radius.printed)
    raised = problem.bumps(h, grid).sum(axis=0)
    assert np.abs(np.r_[raised, 0] - drop).max() <= rho * (1 + 1e-6)
    assert (
        np.diff(problem.truth(grid) + raised, 2).min() > -1e-12 * problem.truth(grid).max() - 1e-15
    )
    squared = (problem.bumps(h, problem.x) ** 2).mean(axis=1)
    return two_point_risk(squared, len(problem.x), problem.values[paper.sigma]).sum()


@pytest.mark.parametrize("problems", STUDIES)
def test_each_risk_bound_lies_under_an_exact_bayes_risk_which_lies_under_rho_squared(problems):
    rng, closest = np.random.default_rng(0), {}
    for problem in (draw(rng) for _ in range(problems)):
        h = (problem.b - problem.a) / tuned(problem, rng, section_5.cells.printed, paper.sigma, 2.5)
        n, sigma = len(problem.x), problem.values[paper.sigma]
        rho = problem.at(section_5.radius.printed)
        shifts = two_point_risk(4 * min(rho**2, sigma**2 / n), n, sigma).item()
        plain, lowered = cube_risk(problem, h, 0), cube_risk(problem, math.sqrt(2) * h, rho)
        assert max(shifts, plain, lowered) <= rho**2
        assert problem.meets(sharper.sharper)
        for claim, exact in [
            (risk.small_radius, shifts),
            (risk.few_cells, shifts),
            (risk.whole_cells, plain),
            (risk.theorem, max(shifts, plain)),
            (sharper.lowered_cube, lowered),
            (sharper.sharper, max(shifts, lowered)),
            (sharper.large_n, lowered),
        ]:
            if problem.meets(claim) and (bound := problem.at(claim.printed.rhs)):
                closest[claim] = min(closest.get(claim, math.inf), exact / bound)
    assert len(closest) == 7
    assert min(closest.values()) >= 1
    assert 1.06 < closest[sharper.lowered_cube] < 1.1  # The problems do press on the bound.


@pytest.mark.parametrize("problems", STUDIES)
def test_each_entropy_bound_lies_under_an_exact_count_of_separated_functions(problems):
    rng, by_cube = np.random.default_rng(0), 0
    for problem in (draw(rng) for _ in range(problems)):
        m = tuned(problem, rng, section_3_2.cells.printed, paper.epsilon, 2)
        epsilon = problem.values[paper.epsilon]
        r = problem.values[paper.r] = epsilon / problem.at(section_3_2.epsilon_0.printed)
        assert problem.meets(entropy.sharper)
        bumps, words = problem.bumps((problem.b - problem.a) / m, problem.x), 1
        if len(bumps):
            assert bumps.max() <= r * (1 + 1e-6)
            nearest = np.cumsum(np.sort((bumps**2).mean(axis=1)))
            words = greedy_size(len(bumps), 1 + int((nearest <= 4 * epsilon**2).sum()))
            assert math.log(words) >= problem.at(entropy.whole_cells.printed.rhs)
        shifts = math.ceil(r / epsilon)
        assert math.log(shifts) >= problem.at(entropy.few_cells.printed.rhs)
        assert math.log(max(words, shifts)) >= problem.at(entropy.sharper.printed.rhs)
        by_cube += math.log(shifts) < problem.at(entropy.sharper.printed.rhs)
    assert by_cube > problems / 50


def bump_sum(x, length):
    return sum(u**2 * (length - u) ** 2 for u in x if 0 < u < length) / 4


@pytest.mark.parametrize("designs", STUDIES)
def test_lemma_7_1_holds_on_uneven_designs_in_exact_arithmetic(designs):
    rng = np.random.default_rng(0)
    low, high = (c.printed.rhs.as_coeff_Mul()[0] for c in (lemma.lower, lemma.upper))
    for _ in range(designs):
        length, start = 4 + Fraction(int(rng.integers(200)), 50), int(rng.integers(100))
        stretch = 1 + rng.integers(300, size=40) * (rng.random(40) < rng.choice([0, 0.1, 1]))
        at_most_1 = [Fraction(100, 99 + int(s)) for s in stretch]
        for gaps, sign, constant in (at_most_1, 1, low), ([1 / g for g in at_most_1], -1, high):
            x = np.cumsum([Fraction(-start, 100), *gaps])
            assert sign * (bump_sum(x, length) / length**5 - Fraction(constant.p, constant.q)) >= 0


@pytest.mark.parametrize(
    ("claim", "gaps", "sign"), [(lemma.lower, (0.75, 1), 1), (lemma.upper, (1, 2), -1)]
)
def test_an_optimiser_over_all_gaps_comes_up_to_lemma_7_1s_constant(claim, gaps, sign):
    def ratio(point):
        length, *steps = point
        return sign * bump_sum(np.cumsum(steps), length) / length**5

    rng, box = np.random.default_rng(0), np.array([(4, 6), (0, 1), *[gaps] * 7])
    found = min(
        optimize.minimize(ratio, rng.uniform(*box.T), bounds=box, tol=1e-14).fun for _ in range(30)
    )
    slack = sign * (sign * found / float(claim.printed.rhs.as_coeff_Mul()[0]) - 1)
    assert 0 <= slack < 1e-4


@pytest.mark.parametrize("gap", [0.01, 0.5, 1, 2, 5])
def test_the_two_point_bound_assouad_and_pinsker_hold_for_normal_data(gap):
    p, q = stats.norm(0).pdf, stats.norm(gap).pdf
    exact = gap**2 * integrate.quad(lambda y: p(y) * q(y) / (2 * (p(y) + q(y))), -9, 14)[0]
    variation = 2 * stats.norm.cdf(gap / 2) - 1
    values = {section_5.distance: gap, paper.n: 1, paper.sigma: 1, paper.m: 1}
    values |= {section_5_cited.least_ratio: gap**2, section_5_cited.most_variation: variation}
    assert two_point_risk(gap**2, 1, 1).item() == pytest.approx(exact, rel=1e-3)
    assert value_of(risk.two_points.printed, values) <= exact
    assert value_of(section_5_cited.assouad.printed.rhs, values) <= exact
    assert value_of(section_5.total_variation.printed, values) >= variation


def test_the_packings_vertices_are_the_maxima_that_define_them():
    x, tau = np.linspace(0, 1, 301), np.array([1, 0, 0, 1, 1, 0])
    cube, problem = Hypercube("x**4", x, 6, 0.25, 1), Problem(x, 0.25, 1, lambda u: u**4, {})
    defined = x**4 + problem.bumps(0.125, x)[tau == 1].max(axis=0)
    np.testing.assert_allclose(cube.vertex(tau), defined, atol=1e-15)


@pytest.mark.parametrize(("bits", "distance", "words"), [(7, 3, 16), (8, 4, 16), (5, 1, 32)])
def test_the_greedy_code_is_the_known_best_and_meets_gilberts_count(bits, distance, words):
    code = packing.greedy_code(bits, distance)
    assert min((u != v).sum() for u, v in combinations(code, 2)) == distance
    assert len(code) == words >= greedy_size(bits, distance)


def test_a_packing_around_a_function_that_is_not_convex_is_rejected(monkeypatch):
    monkeypatch.setattr(packing, "TRUTH", "x**4 - x**2/100")
    assert packing.convexity.check(packing.convexity, Context()).verdict == "refuted"


def test_the_table_of_constants_holds_the_gains_and_rejects_a_loss(monkeypatch):
    claim = lower_constants.improved
    [table] = claim.check(claim, Context()).exhibits
    assert table.rows[3][2:] == ["1/4096", "1/121.53", "33.7×"]
    assert [row[-1] for row in table.rows[:3]] == ["3×", "240×", "350×"]
    backwards = [("", "", lemma.upper.printed.rhs, lemma.eq_39)]
    monkeypatch.setattr(lower_constants, "IMPROVED", backwards)
    assert claim.check(claim, Context()).verdict == "open"
