"""Risk and coverage on known truths. `pytest -m slow -s` on this file prints the figures."""

import zlib
from typing import NamedTuple

import numpy as np
import pytest

from riskbounds.estimators import BayesianConvexSpline, convex_regression

TRUTHS = {
    "x²": lambda x: x**2,
    "exp(3x)": lambda x: np.exp(3 * x),
    "affine": lambda x: 1 + 2 * x,
    "|x − 1/π|": lambda x: abs(x - 1 / np.pi),
    "|x − ½|": lambda x: abs(x - 0.5),
}
# In the order of TRUTHS. A fit costs more, and its loss varies less, the more kinks it has.
REPLICATES = {
    100: (1000, 300, 1000, 1000, 1000),
    1000: (500, 150, 500, 600, 600),
    100_000: (120, 70, 250, 250, 250),
}


class Study(NamedTuple):
    """Each replicate's two losses, and whether its band covered each of the points `at`."""

    bayes: np.ndarray
    lse: np.ndarray
    covered: np.ndarray
    at: np.ndarray

    @property
    def ratio(self):
        return self.bayes.mean() / self.lse.mean()

    @property
    def ratio_se(self):
        return error(self.bayes - self.ratio * self.lse) / self.lse.mean()

    def __str__(self):
        by_point = self.covered.mean(axis=0)
        worst = by_point.argmin()
        return (
            f"{len(self.bayes)} replicates, risk ratio {self.ratio:.3f} ± {self.ratio_se:.3f}, "
            f"coverage {by_point.mean():.3f} ± {error(self.covered.mean(axis=1)):.3f}, worst "
            f"{by_point[worst]:.3f} ± {error(self.covered[:, worst]):.3f} at {self.at[worst]:.3f}"
        )


def error(values):
    return np.std(values, ddof=1) / np.sqrt(len(values))


def simulate(name, n, replicates, noise=lambda x: 0.1):
    """Coverage is taken at 101 evenly spread design points, and at those nearest the kinks."""
    rng = np.random.default_rng([zlib.crc32(name.encode()), n, replicates])
    x = np.arange(1, n + 1) / n
    truth = TRUTHS[name](x)
    rows = np.append(np.linspace(0, n - 1, 101), [n / np.pi - 1, n / 2 - 1])
    rows = np.unique(rows.round().astype(int))
    found = []
    for _ in range(replicates):
        y = truth + noise(x) * rng.standard_normal(n)
        model = BayesianConvexSpline(random_state=rng).fit(x, y)
        low, high = model.predict_interval(x[rows]).T
        fits = (model.predict(x), convex_regression(x, y).fitted)
        losses = [np.mean((fit - truth) ** 2) for fit in fits]
        found.append((*losses, (low <= truth[rows]) & (truth[rows] <= high)))
    return Study(*map(np.array, zip(*found, strict=True)), x[rows])


def fivefold(x):
    return 0.1 * (1 + 4 * x) / 3


def halves(study):
    return [study.covered[:, side].mean(axis=1) for side in (study.at <= 0.5, study.at > 0.5)]


@pytest.mark.parametrize("name", ["x²", "affine", "|x − 1/π|"])
def test_the_spline_beats_least_squares_and_its_band_covers(name):
    study = simulate(name, 300, 50)
    assert study.ratio < 0.75 + 3 * study.ratio_se < 1
    assert study.covered.mean() > 0.93 - 3 * error(study.covered.mean(axis=1))


def test_the_band_follows_noise_that_grows_fivefold():
    for half in halves(simulate("x²", 500, 40, fivefold)):
        assert 0.9 - 3 * error(half) < half.mean() < 0.999


@pytest.fixture(scope="module")
def studies():
    studies = {}
    for n, counts in REPLICATES.items():
        for name, count in zip(TRUTHS, counts, strict=True):
            studies[name, n] = simulate(name, n, count)
            print(f"{name}, n = {n}: {studies[name, n]}", flush=True)  # noqa: T201
    return studies


@pytest.mark.slow
def test_the_band_covers_and_the_spline_beats_least_squares_on_every_truth(studies):
    for cell, study in studies.items():
        assert study.ratio < 1, cell
        assert 0.93 <= study.covered.mean() <= 0.99, cell
        assert study.covered.mean(axis=0).min() >= 0.8, cell


@pytest.mark.slow
def test_the_risk_meets_its_targets_on_every_truth(studies):
    typical = np.exp(np.mean([np.log(study.ratio) for study in studies.values()]))
    spread = np.linalg.norm([study.ratio_se / study.ratio for study in studies.values()])
    print(f"geometric mean {typical:.3f} ± {typical * spread / len(studies):.3f}")  # noqa: T201
    assert typical <= 0.55
    for cell, study in studies.items():
        assert study.ratio <= 0.75, cell


@pytest.mark.slow
@pytest.mark.parametrize(("n", "replicates"), [(100, 150), (1000, 80), (100_000, 25)])
@pytest.mark.parametrize("name", TRUTHS)
def test_with_unequal_noise_the_band_covers_in_both_halves(name, n, replicates):
    found = halves(simulate(name, n, replicates, fivefold))
    print(name, n, *(f"{half.mean():.3f} ± {error(half):.3f}" for half in found))  # noqa: T201
    assert min(half.mean() for half in found) >= 0.9
