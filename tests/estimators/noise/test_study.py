"""The tests' sizes and the bands' coverage under each kind of noise.

`pytest -m slow -s` on this file prints the manual's table.
"""

import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from scipy.special import binom, expit

from riskbounds.estimators import BayesianConvexSpline, ConvexRegression
from riskbounds.estimators.shape_tests import ShapeTests

ENGEL = Path(__file__).parents[3] / "examples" / "engel.csv"
INCOME = np.sort(np.loadtxt(ENGEL, delimiter=",", skiprows=1)[:, 0])
X = np.linspace(0, 1, 200)
VISITS, SUBJECTS = np.linspace(0, 1, 12).repeat(50), np.tile(np.arange(50), 12)
CLINICS = np.arange(25).repeat(np.arange(25) % 5 * 4 + 2)
FEW = np.arange(60) % 6
STAYED = np.flatnonzero(np.arange(108) // 9 < 4 + np.arange(108) % 9)
SCHOOLS = np.arange(40).repeat(np.geomspace(1, 60, 40).astype(int)[np.arange(40) * 17 % 40])
PLACES = SCHOOLS / 40 + np.random.default_rng(0).uniform(0, 0.1, len(SCHOOLS))


class Kind(NamedTuple):
    """`draw(rng, mean)` gives y at the sorted x. The mean runs from `low` to `high`, along a line
    or along the convex curve `bent`. If `weighs`, it gives y and a survey's weights, and the mean
    is the weighted one."""

    x: np.ndarray
    draw: object
    low: float = 0.0
    high: float = 1.0
    bent: object = np.square
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    coverage: tuple[float, float] = (0.92, 0.85)
    weighs: bool = False

    def sample(self, rng, mean):
        drawn = self.draw(rng, mean)
        return self.x, *(drawn if self.weighs else (drawn, self.weights)), self.groups

    def mean(self, form=lambda t: t):
        return self.low + (self.high - self.low) * form((self.x - self.x[0]) / np.ptp(self.x))


def added(law, sd=0.1):
    return lambda rng, mean: (
        mean + sd * (law.rvs(len(mean), random_state=rng) - law.mean()) / law.std()
    )


def filtered(ma, ar, law=None, sd=0.1):
    law, scale = law or stats.norm(), np.linalg.norm(lfilter(ma, ar, np.eye(200)[0]))

    def draw(rng, mean):
        return (
            mean
            + sd
            * lfilter(ma, ar, law.rvs(len(mean) + 200, random_state=rng))[200:]
            / scale
            / law.std()
        )

    return draw


def growth_curves(rng, mean):
    level, slope = rng.normal(0, [[0.03], [0.3]], (2, 50))[:, SUBJECTS]
    return rng.normal(mean + level + slope * VISITS, 0.02 + 0.06 * VISITS)


def random_walks(rng, mean):
    return mean + rng.normal(0, 0.05, (12, 50)).cumsum(axis=0).ravel()


def by_group(codes, sd=0.07):
    return lambda rng, mean: rng.normal(mean + rng.normal(0, sd, codes.max() + 1)[codes], 0.07)


def own_bends(rng, mean):
    return rng.normal(
        mean + (np.arange(60) // 6 / 9 - 0.5) ** 2 * rng.normal(0, 0.3, 6)[FEW], 0.005
    )


def long_memory(order):
    """Fractionally integrated noise, cut off at 200 lags."""
    return filtered(binom(np.arange(200) + order - 1, np.arange(200)), [1])


def telling_weights(rng, mean):
    """Each log weight has mean 1 once weighted."""
    logs, t = rng.normal(size=len(mean)), np.linspace(-0.5, 0.5, len(mean))
    return rng.normal(mean + 0.06 * (logs - 1) * (1 + 3 * t * t), 0.1), np.exp(logs)


def pareto_weights(rng, mean):
    """Each log weight has mean 2/3 once weighted."""
    logs = rng.exponential(0.4, len(mean))
    return rng.normal(mean + 0.2 * (logs - 2 / 3), 0.1), np.exp(logs)


def rising_weights(rng, mean):
    logs, t = rng.normal(0, 0.8, len(mean)), np.linspace(0, 1, len(mean))
    return rng.normal(mean + 0.1 * (logs - 0.64), 0.1), np.exp(logs + 3 * t * t)


def respondents(rng, mean):
    """A standard normal trait raises both y and the chance of an answer."""
    traits = rng.normal(size=20 * len(mean))
    traits = traits[rng.random(len(traits)) < expit(1.2 * traits - 0.5)][: len(mean)]
    return rng.normal(mean + 0.1 * traits, 0.08), 1 / expit(1.2 * traits - 0.5)


def strata(weights, shares, effects):
    """Rows fall into strata with these shares. The effects have a weighted mean of zero."""
    weights, effects = np.array(weights), np.array(effects)
    effects = effects - np.average(effects, weights=weights * shares)

    def draw(rng, mean):
        stratum = rng.choice(len(shares), len(mean), p=shares)
        return rng.normal(mean + effects[stratum], 0.1), weights[stratum]

    return draw


def cases_and_controls(rng, mean):
    cases = rng.random(len(mean)) < 8 * mean / (1 + 7 * mean)
    return cases * 1.0, np.where(cases, 1, 8)


def sampled_by_size(rng, mean):
    """Gamma(3) sizes, drawn with a chance in proportion to their size, are Gamma(4)."""
    sizes = rng.gamma(4, size=len(mean))
    return mean * sizes / 3, 1 / sizes


def villages(rng, mean):
    logs, effects = rng.normal(0, [[0.7], [0.04]], (2, 60))[:, np.arange(600) % 60]
    return rng.normal(mean + effects + 0.1 * (logs - 0.49), 0.1), np.exp(logs)


GAUSSIAN = added(stats.norm())
WEIGHTS = 10 ** np.random.default_rng(0).uniform(-6, 6, 200)
SURVEY = np.random.default_rng(1).lognormal(0, 1, 200)
TOWNS = np.random.default_rng(2).lognormal(0, 2, 50)
FIRMS = np.random.default_rng(3).pareto(1.2, 2000) + 1
STUDIES = np.random.default_rng(4).lognormal(0, 1.3, 30)
PATIENTS = np.random.default_rng(5).lognormal(4.5, 1.4, 90).astype(int) + 5
TUNED_ON = {
    "Gaussian": Kind(X, GAUSSIAN),
    "t₃": Kind(X, added(stats.t(3))),
    "Log-normal": Kind(X, added(stats.lognorm(1))),
    "Poisson, means 0.5 to 10": Kind(X, lambda rng, mean: rng.poisson(mean), 0.5, 10),
    "Engel's incomes, noise in proportion": Kind(
        INCOME, lambda rng, mean: rng.normal(mean, 0.09 * INCOME), 300, 2800, lambda t: t**1.2
    ),
    "0/1, rates 0.01 to 0.31, n = 500": Kind(
        np.linspace(0, 1, 500), lambda rng, mean: rng.binomial(1, mean), 0.01, 0.31
    ),
    "AR(1), ρ = 0.3": Kind(X, filtered([1], [1, -0.3])),
    "AR(1), ρ = 0.5": Kind(X, filtered([1], [1, -0.5])),
    "AR(1), ρ = 0.8": Kind(X, filtered([1], [1, -0.8]), coverage=(0.88, 0.8)),
    "3 doses of 8 rows": Kind(np.arange(3.0).repeat(8), GAUSSIAN),
    "5 doses of 15 rows": Kind(np.arange(5.0).repeat(15), GAUSSIAN),
    "Shares of 10 that level off, n = 80": Kind(
        np.arange(80.0),
        lambda rng, mean: rng.binomial(10, mean) / 10,
        0.015,
        0.9,
        lambda t: np.maximum(1 - 1.8 * t, 0),
    ),
    "50 growth curves of 12 visits": Kind(VISITS, growth_curves, groups=SUBJECTS),
    "Weights from 10⁻⁶ to 10⁶": Kind(
        X, lambda rng, mean: rng.normal(mean, 0.1 / np.sqrt(WEIGHTS)), weights=WEIGHTS
    ),
    "Survey weights, on equal noise": Kind(X, GAUSSIAN, weights=SURVEY),
    "50 towns by population, each with an effect": Kind(
        X[:50], lambda rng, mean: rng.normal(mean, 0.1 * np.sqrt(0.3 + 1 / TOWNS)), weights=TOWNS
    ),
    "One row of weight 300 among 120, on equal noise": Kind(
        X[:120], GAUSSIAN, weights=np.where(np.arange(120) == 40, 300, 1)
    ),
    "2,000 firms by size, each with an effect": Kind(
        np.arange(2000.0),
        lambda rng, mean: rng.normal(mean, 0.1 * np.sqrt(0.05 + 1 / FIRMS)),
        weights=FIRMS,
    ),
    "Survey weights on which y depends": Kind(X, telling_weights, weighs=True),
    "The same, n = 50": Kind(X[:50], telling_weights, weighs=True),
    "The same, rising with x, n = 50": Kind(X[:50], rising_weights, weighs=True),
    "The same, with a Pareto tail, n = 120": Kind(X[:120], pareto_weights, weighs=True),
    "Two strata that differ, n = 2,000": Kind(
        np.arange(2000.0), strata([1, 9], [0.9, 0.1], [0, 0.2]), weighs=True
    ),
    "0/1, with cases sampled 8 times as often": Kind(
        X, cases_and_controls, 0.02, 0.17, weighs=True
    ),
    "AR(2)": Kind(X, filtered([1], [1, -0.4, -0.25])),
    "AR(3)": Kind(X, filtered([1], [1, -0.3, -0.1, -0.1])),
    "AR(1), ρ = 0.8, under as much white noise": Kind(
        X, filtered([1, -0.5], [1, -0.8]), coverage=(0.88, 0.8)
    ),
    "Long memory, d = 0.25, n = 1,000": Kind(np.arange(1000.0), long_memory(0.25)),
    "25 unequal groups, each at one x": Kind(CLINICS / 24, by_group(CLINICS), groups=CLINICS),
    "6 subjects of 10 visits": Kind(np.arange(60) // 6, by_group(FEW, 0.15), groups=FEW),
    "6 precise subjects, each with its own bend": Kind(np.arange(60) // 6, own_bends, groups=FEW),
}
NOT_TUNED_ON = {
    "Laplace": Kind(X, added(stats.laplace())),
    "One row in 20 five times as noisy": Kind(
        X, lambda rng, mean: rng.normal(mean, np.where(rng.random(200) < 0.05, 0.5, 0.1))
    ),
    "Gamma, in proportion to the mean": Kind(X, lambda rng, mean: rng.gamma(2, mean / 2), 1, 8),
    "Negative binomial": Kind(X, lambda rng, mean: rng.negative_binomial(2, 2 / (2 + mean)), 1, 12),
    "Noisiest in the middle": Kind(
        X, lambda rng, mean: rng.normal(mean, 0.03 + 0.2 * np.sin(np.pi * X) ** 2)
    ),
    "MA(2)": Kind(X, filtered([1, 0.7, 0.4], [1])),
    "AR(1), ρ = −0.5": Kind(X, filtered([1], [1, 0.5])),
    "AR(1), ρ = 0.5, t₅, growing": Kind(X, filtered([1], [1, -0.5], stats.t(5), 0.04 + 0.12 * X)),
    "ARMA(2, 1), with a cycle": Kind(X, filtered([1, 0.3], [1, -1.1, 0.45])),
    "Means of 6 neighbours": Kind(X, filtered(np.ones(6), [1])),
    "ARMA(2, 2), n = 500": Kind(np.arange(500.0), filtered([1, -1.2, 0.3], [1, -1.45, 0.49])),
    "AR(1), ρ = 0.95, under white noise, n = 2,000": Kind(
        np.arange(2000.0), filtered([1, -0.8], [1, -0.95])
    ),
    "50 random walks of 12 visits": Kind(VISITS, random_walks, groups=SUBJECTS),
    "9 subjects, of whom some drop out": Kind(
        STAYED // 9, by_group(STAYED % 9, 0.15), groups=STAYED % 9
    ),
    "40 groups of 1 to 60 rows, each over a tenth of x": Kind(
        np.sort(PLACES), by_group(SCHOOLS[PLACES.argsort()], 0.04), groups=SCHOOLS[PLACES.argsort()]
    ),
    "Survey weights, on counts in 40 groups": Kind(
        X,
        lambda rng, mean: rng.poisson(mean * rng.gamma(10, 0.1, 40)[np.arange(200) % 40]),
        2,
        12,
        weights=SURVEY[::-1],
        groups=np.arange(200) % 40,
    ),
    "30 studies by precision, each with a t₅ effect": Kind(
        X[:30] ** 2,
        lambda rng, mean: rng.normal(mean + 0.05 * rng.standard_t(5, 30), 0.1 / np.sqrt(STUDIES)),
        weights=STUDIES,
    ),
    "Beta-binomial shares in 90 wards, by their patients": Kind(
        X[:90],
        lambda rng, mean: rng.binomial(PATIENTS, rng.beta(150 * mean, 150 - 150 * mean)) / PATIENTS,
        0.1,
        0.4,
        weights=PATIENTS,
    ),
    "Five strata, in no order, n = 500": Kind(
        np.arange(500.0),
        strata([1, 2, 4, 8, 20], [0.4, 0.25, 0.2, 0.1, 0.05], [0, 0.1, -0.1, 0.15, -0.05]),
        weighs=True,
    ),
    "Firms sampled by their size, n = 300": Kind(
        np.arange(300.0), sampled_by_size, 1, 4, weighs=True
    ),
    "Firms sampled by their size, n = 40": Kind(X[:40], sampled_by_size, 1, 4, weighs=True),
    "70 respondents, weighted for those who declined": Kind(X[:70], respondents, weighs=True),
    "Three strata, n = 45": Kind(
        X[:45] ** 2, strata([1, 3, 10], [0.6, 0.28, 0.12], [0, -0.1, -0.25]), weighs=True
    ),
    "60 villages, on whose weights y depends": Kind(
        np.arange(600.0), villages, groups=np.arange(600) % 60, weighs=True
    ),
    "Long memory, d = 0.35, n = 3,000": Kind(np.arange(3000.0), long_memory(0.35)),
}
KINDS = TUNED_ON | NOT_TUNED_ON


def sizes(kind, replicates, rng):
    """Under a line: how often it is rejected at 5%, and each shape at 1%, for the worse shape."""
    found = []
    for _ in range(replicates):
        tests = ShapeTests(*kind.sample(rng, kind.mean()))
        shapes = ("convex", "concave")
        found.append([(tests.line_p_value(s) < 0.05, tests.check(s).contradicted) for s in shapes])
    return np.mean(found, axis=0).max(axis=0)


def coverage(kind, model, mean, replicates, rng):
    """For each replicate, the share of the rows that the band covers, in each tenth of them."""
    found = []
    for _ in range(replicates):
        model.fit(*kind.sample(rng, mean))
        low, high = model.predict_interval(kind.x).T
        found.append([part.mean() for part in np.array_split((low <= mean) & (mean <= high), 10)])
    return np.array(found)


def check_sizes(found, replicates, doubt):
    for size, most in zip(found, (0.075, 0.025), strict=True):
        assert size * replicates <= stats.binom.ppf(1 - doubt, replicates, most)


def check_coverage(kind, covered, doubt):
    """Fail if the average or a tenth is short of its target by more than chance."""
    for shares, least in zip((covered.mean(axis=1), covered), kind.coverage, strict=True):
        assert np.all(shares.mean(axis=0) + stats.norm.isf(doubt) * stats.sem(shares) >= least)


@pytest.mark.parametrize(
    "name",
    [
        "Engel's incomes, noise in proportion",
        "0/1, rates 0.01 to 0.31, n = 500",
        "AR(2)",
        "Survey weights on which y depends",
        "50 towns by population, each with an effect",
        "50 growth curves of 12 visits",
    ],
)
def test_a_line_is_rarely_rejected_and_both_bands_cover_it(name):
    kind, rng = KINDS[name], np.random.default_rng(0)
    check_sizes(sizes(kind, 80, rng), 80, 0.01)
    for model, replicates in (ConvexRegression(), 100), (BayesianConvexSpline(random_state=0), 30):
        check_coverage(kind, coverage(kind, model, kind.mean(), replicates, rng), 0.001)


@pytest.mark.parametrize(
    "name", ["Long memory, d = 0.25, n = 1,000", "6 precise subjects, each with its own bend"]
)
def test_the_spline_covers_a_curve_under_noise_that_is_far_larger_than_single_rows_show(name):
    kind, model = KINDS[name], BayesianConvexSpline(random_state=0)
    covered = coverage(kind, model, kind.mean(kind.bent), 40, np.random.default_rng(0))
    check_coverage(kind, covered, 0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_sizes_and_coverage_meet_their_targets(name):
    kind, rng = KINDS[name], np.random.default_rng([zlib.crc32(name.encode()), 1])
    found = sizes(kind, 600, rng)
    cells, studies = [f"{100 * size:.1f}" for size in found], []
    for model, count in (ConvexRegression(), 400), (BayesianConvexSpline(random_state=rng), 80):
        both = [coverage(kind, model, m, count, rng) for m in (kind.mean(), kind.mean(kind.bent))]
        cells.append(f"{min(100 * covered.mean() for covered in both):.1f}")
        cells.append(f"{min(100 * covered.mean(axis=0).min() for covered in both):.1f}")
        studies += both
    print(f"\n| {name} | {' | '.join(cells)} |", flush=True)  # noqa: T201
    check_sizes(found, 600, 0.05)
    for covered in studies:
        check_coverage(kind, covered, 0.025)
