"""The Bayesian convex spline as a scikit-learn regressor."""

import math
from functools import cached_property
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from riskbounds.estimators.answers import Answers
from riskbounds.estimators.bayes.arviz import inference_data, posterior_groups, row_groups
from riskbounds.estimators.bayes.fit import Seed, fit_spline, generator
from riskbounds.estimators.bayes.pymc import spline_model, spline_prior
from riskbounds.estimators.core.regressor import CurveRegressor
from riskbounds.estimators.core.wording import probability


class BayesianConvexSpline(CurveRegressor):
    """The posterior mean of a convex or concave spline made of a few kinks and smooth arcs.

    Weights are precisions, as far as the residuals bear that out. The noise may vary with x and be
    correlated, also within `groups`. After one pass over the sorted rows, the cost does not depend
    on n. If a curve of the shape passes through every row, that curve is the fit, and has no band.

    Args:
        shape: "convex" or "concave".
        sampler: "gibbs" or "pymc", for the same posterior.
        random_state: Seeds the sampler.
        draws: How many each of four chains keeps. They run until R-hat ≤ 1.01 and the effective
            size is 400 at every knot, or raise ConvergenceError.
        curve: The position or name of the column that gets the curve. The others enter linearly,
            with a flat prior. With None, X has shape (n,) or (n, 1).
        monotone: "increasing" or "decreasing", to require that too.
        prior_linear: The prior probability of a straight line.

    Attributes:
        knots_, values_: The posterior mean's corners.
        coef_: The coefficients of the other columns.
        noise_level_: The noise's standard deviation, as for least squares.
        probability_linear_: The posterior probability of a straight line.
        diagnostics_: R-hat and the effective size.

    References:
        docs/methods/bayes.md.

    >>> import numpy as np
    >>> x = np.linspace(0, 1, 200)
    >>> y = x**2 + 0.05 * np.random.default_rng(0).standard_normal(200)
    >>> model = BayesianConvexSpline(random_state=0).fit(x, y)
    >>> low, high = model.predict_interval([0.5])[0]
    >>> bool(low < 0.25 < high), model.probability_linear_
    (True, 0.0)
    """

    def __init__(
        self,
        shape: str = "convex",
        sampler: str = "gibbs",
        random_state: Seed = None,
        draws: int = 500,
        curve: int | str | None = None,
        monotone: str | None = None,
        prior_linear: float = 0.5,
    ) -> None:
        self.shape = shape
        self.sampler = sampler
        self.random_state = random_state
        self.draws = draws
        self.curve = curve
        self.monotone = monotone
        self.prior_linear = prior_linear

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Sample the curve. Rows with the same label in `groups` may be correlated in any way."""
        rows = self._prepare(X, y, sample_weight, groups)
        options = (self.shape, self.sampler, self.draws, self.random_state)
        self.band_ = fit = fit_spline(
            rows, *options, monotone=self.monotone, prior_linear=self.prior_linear
        )
        self._answers = Answers(fit, self.shape, fit.effects)
        if rows.controls and fit.effects:
            rows = rows.adjusted(fit.effects.coef)
        self._set_curve(fit.knots, fit.values, rows)
        self.probability_linear_ = fit.probability_linear
        self.noise_level_ = fit.noise_level
        self.diagnostics_ = fit.draws.diagnostics if fit.draws else {}
        return self

    def _describe(self) -> tuple[str, list[str]]:
        found, lines = self.diagnostics_, []
        if not math.isnan(self.probability_linear_):
            odds = f"{probability(self.probability_linear_)}, from a prior of {self.prior_linear:g}"
            lines.append(f"The posterior probability of a straight line is {odds}.")
        if found:
            lines.append(f"Largest R-hat: {found['r_hat']:.3f}. Least ESS: {found['ess']:.0f}.")
        return "Bayesian spline", lines

    @cached_property
    def idata_(self) -> Any:
        """The draws of `curve` and `sigma` for ArviZ, built when first asked for."""
        check_is_fitted(self)
        if self.band_.draws is None:  # Displays and `hasattr` probe this name, so it cannot raise.
            return None
        return inference_data(posterior_groups(self.band_.draws, self.knots_, self.coef_names_))

    def to_arviz(self, log_likelihood: bool = True, predictive: bool = True) -> Any:
        """`idata_` with the data, and the groups that `az.loo` and predictive plots need.

        Each has `y` for the rows of positive weight, as given, and takes them as independent.
        """
        check_is_fitted(self)
        rng = generator(self.random_state).spawn(1)[0]
        return inference_data(row_groups(self.band_, self._rows, log_likelihood, predictive, rng))

    def pymc_model(self) -> Any:
        """A new `pymc.Model` of the fitted posterior, to inspect, add to or sample."""
        check_is_fitted(self)
        return spline_model(self.band_.sampled("The model")[0])

    def pymc_curve(self, X: ArrayLike) -> Any:
        """Within `with pymc.Model()`: the curve at X under its prior, for a likelihood of yours."""
        check_is_fitted(self)
        x = self._counted(X, "X")
        return spline_prior(self.band_.sampled("The model")[0], x)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "idata_"}
