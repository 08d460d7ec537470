"""`aggregate` for scikit-learn regressors, fitted on their out-of-fold predictions."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.model_selection import check_cv, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Bunch, get_tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from riskbounds.estimators.aggregation.weights import NU, aggregate, check_options
from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, as_vector, as_weights


class AggregateRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A mixture of regressors, with weights fitted to their out-of-fold predictions.

    `estimators` is a list of (name, regressor) pairs, or of regressors, which are then named as
    `make_pipeline` names its steps. Their parameters are `name__parameter`. X reaches them
    unchanged. `method`, `temperature` and `nu` are those of `aggregate`; `cv` and `n_jobs` are
    those of `cross_val_predict`.

    Attributes:
        weights_: One weight for each regressor, on the simplex.
        estimators_: The regressors, fitted again on all rows; also in `named_estimators_`.
        optimality_gap_: As in the result of `aggregate`.

    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.arange(20.0).reshape(-1, 1)
    >>> model = AggregateRegressor([DummyRegressor(), LinearRegression()]).fit(X, 2 * X[:, 0])
    >>> model.weights_.round(6), model.predict([[50]]).round(6)
    (array([0., 1.]), array([100.]))
    """

    def __init__(
        self,
        estimators: Any,
        method: str = "convex",
        cv: Any = 5,
        *,
        temperature: float | None = None,
        nu: float = NU,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.method = method
        self.cv = cv
        self.temperature = temperature
        self.nu = nu
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: Any = None
    ) -> Self:
        """Fit the weights, then each regressor on all rows. `groups` goes to the splitter."""
        check_options(self.method, self.temperature, self.nu)
        members = self._members()
        if not members or len(members) < len(self.estimators):
            raise InputError(
                "estimators must be a list of regressors, or of (name, regressor) pairs whose "
                f"names differ, but is {self.estimators!r}."
            )
        validate_data(self, X, y, skip_check_array=True)
        y = as_vector(column_or_1d(y, warn=True), "y")
        w = as_weights(sample_weight, len(y))
        # Drawn once, so that a splitter that shuffles gives every regressor the same folds.
        splits = list(check_cv(self.cv).split(X, y, groups))
        columns = [
            cross_val_predict(m, X, y, cv=splits, n_jobs=self.n_jobs, params=_weighted(m, w))
            for m in members.values()
        ]
        fit = aggregate(
            np.column_stack(columns), y, self.method, w, temperature=self.temperature, nu=self.nu
        )
        self.weights_, self.optimality_gap_ = fit.weights, fit.optimality_gap
        self.estimators_ = [clone(m).fit(X, y, **_weighted(m, w)) for m in members.values()]
        self.named_estimators_ = Bunch(**dict(zip(members, self.estimators_, strict=True)))
        return self

    def predict(self, X: Any) -> Floats:
        """The weighted mean of the predictions. A regressor of weight zero is not asked."""
        check_is_fitted(self)
        used = np.flatnonzero(self.weights_)
        columns = np.column_stack([self.estimators_[j].predict(X) for j in used])
        return np.asarray(columns @ self.weights_[used])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep=False)
        for name, member in self._members().items() if deep else ():
            params[name] = member
            params |= {f"{name}__{key}": value for key, value in member.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        self.estimators = params.pop("estimators", self.estimators)
        members = self._members()
        if members.keys() & params.keys():
            self.estimators = [(name, params.pop(name, old)) for name, old in members.items()]
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = [get_tags(member).input_tags for member in self._members().values()]
        tags.input_tags.allow_nan = all(each.allow_nan for each in inputs)
        tags.input_tags.sparse = all(each.sparse for each in inputs)
        return tags

    def _members(self) -> dict[str, Any]:
        """The well-formed entries by name. Only `fit` may complain of the others."""
        entries = list(self.estimators) if isinstance(self.estimators, list | tuple) else []
        if entries and all(hasattr(entry, "get_params") for entry in entries):
            entries = make_pipeline(*entries).steps
        pairs = [entry for entry in entries if isinstance(entry, list | tuple) and len(entry) == 2]
        own = self._get_param_names()
        return {
            name: member
            for name, member in pairs
            if isinstance(name, str) and name not in own and hasattr(member, "get_params")
        }


def _weighted(member: Any, w: Floats | None) -> dict[str, Floats]:
    """The argument that gives the weights to a regressor, or to a pipeline's last step."""
    prefix = ""
    while isinstance(member, Pipeline):
        name, member = member.steps[-1]
        prefix += f"{name}__"
    return {} if w is None else {f"{prefix}sample_weight": w}
