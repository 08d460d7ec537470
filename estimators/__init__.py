"""Arrays in, fits out. Each name loads on first use, so that one estimator never pays for all."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from riskbounds.estimators.aggregation.regressor import AggregateRegressor as AggregateRegressor
    from riskbounds.estimators.aggregation.weights import aggregate as aggregate
    from riskbounds.estimators.bayes.regressor import BayesianConvexSpline as BayesianConvexSpline
    from riskbounds.estimators.convex.fit import convex_regression as convex_regression
    from riskbounds.estimators.convex.regressor import ConvexRegression as ConvexRegression
    from riskbounds.estimators.core.errors import ConvergenceError as ConvergenceError
    from riskbounds.estimators.core.errors import InputError as InputError
    from riskbounds.estimators.core.errors import NoInterval as NoInterval
    from riskbounds.estimators.piecewise.regressor import PiecewisePolynomial as PiecewisePolynomial

_HOMES = {
    "AggregateRegressor": "riskbounds.estimators.aggregation.regressor",
    "aggregate": "riskbounds.estimators.aggregation.weights",
    "BayesianConvexSpline": "riskbounds.estimators.bayes.regressor",
    "convex_regression": "riskbounds.estimators.convex.fit",
    "ConvexRegression": "riskbounds.estimators.convex.regressor",
    "ConvergenceError": "riskbounds.estimators.core.errors",
    "InputError": "riskbounds.estimators.core.errors",
    "NoInterval": "riskbounds.estimators.core.errors",
    "PiecewisePolynomial": "riskbounds.estimators.piecewise.regressor",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
