"""Arrays in, fits out. Each name loads on first use, so that one estimator never pays for all."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from riskbounds.estimators.aggregate_regressor import AggregateRegressor as AggregateRegressor
    from riskbounds.estimators.aggregation import aggregate as aggregate
    from riskbounds.estimators.bayes import BayesianConvexSpline as BayesianConvexSpline
    from riskbounds.estimators.convex import convex_regression as convex_regression
    from riskbounds.estimators.convex_regressor import ConvexRegression as ConvexRegression
    from riskbounds.estimators.piecewise import PiecewisePolynomial as PiecewisePolynomial

_HOMES = {
    "AggregateRegressor": "riskbounds.estimators.aggregate_regressor",
    "aggregate": "riskbounds.estimators.aggregation",
    "BayesianConvexSpline": "riskbounds.estimators.bayes",
    "convex_regression": "riskbounds.estimators.convex",
    "ConvexRegression": "riskbounds.estimators.convex_regressor",
    "PiecewisePolynomial": "riskbounds.estimators.piecewise",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
