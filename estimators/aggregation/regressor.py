"""`aggregate` for scikit-learn regressors, fitted on their out-of-fold predictions."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Bunch, _safe_indexing, get_tags, indexable
from sklearn.utils.metadata_routing import UNUSED, MetadataRouter, MethodMapping, process_routing
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from riskbounds.estimators.aggregation.weights import NU, aggregate, check_options
from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, Indices, as_vector, as_weights


class AggregateRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A mixture of regressors, with weights fitted to their out-of-fold predictions.

    X reaches them unchanged. The weights rest on the rows that some split tests.

    Args:
        estimators: A list of (name, regressor) pairs; or of regressors, which are then named as
            `make_pipeline` names its steps. Their parameters are `name__parameter`.
        method, temperature, nu: As for `aggregate`.
        cv, n_jobs: As for `cross_validate`.

    Attributes:
        weights_: One weight for each regressor, on the simplex.
        estimators_: The regressors, fitted again on all rows; also in `named_estimators_`.
        optimality_gap_: As in the result of `aggregate`.

    References:
        docs/methods/aggregation.md.

    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.arange(20.0).reshape(-1, 1)
    >>> model = AggregateRegressor([DummyRegressor(), LinearRegression()]).fit(X, 2 * X[:, 0])
    >>> model.weights_.round(6), model.predict([[50]]).round(6)
    (array([0., 1.]), array([100.]))
    """

    # The weights of the mixture always use `sample_weight`, and only a splitter uses `groups`.
    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": UNUSED}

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
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: Any = None,
        **metadata: Any,
    ) -> Self:
        """Fit the weights, then each regressor on all rows.

        The regressors get `sample_weight`, and the splitter `groups`. Under scikit-learn's metadata
        routing, each gets what it has requested of those and of `metadata`.
        """
        check_options(self.method, self.temperature, self.nu)
        members = self._checked_members()
        validate_data(self, X, y, skip_check_array=True)
        y = as_vector(column_or_1d(y, warn=True), "y")
        X, w = indexable(X, y)[0], as_weights(sample_weight, len(y))
        if get_config()["enable_metadata_routing"]:
            given = {"sample_weight": w, "groups": groups}
            metadata |= {key: value for key, value in given.items() if value is not None}
            routed = process_routing(self, "fit", **metadata)
            params = {name: routed[f"member {name}"].fit for name in members}
            splitting = routed["splitter"].split
        elif metadata:
            raise InputError(
                f"fit takes {', '.join(metadata)} only under metadata routing. "
                "Call sklearn.set_config(enable_metadata_routing=True)."
            )
        else:
            params = {name: _weighted(member, w) for name, member in members.items()}
            splitting = {"groups": groups}
        # Drawn once, so that a splitter that shuffles gives every regressor the same folds.
        rows = np.arange(len(y))
        splits = [(rows[a], rows[b]) for a, b in check_cv(self.cv).split(X, y, **splitting)]
        if not splits:
            raise InputError(f"cv must give at least one split, but {self.cv!r} gave none.")
        parts = Parallel(self.n_jobs)(
            delayed(_held_out)(name, member, X, y, params[name], *split)
            for name, member in members.items()
            for split in splits
        )
        tested = np.concatenate([test for _, test in splits])
        columns = np.concatenate(parts).reshape(len(members), -1).T
        # A row counts once, however many splits test it.
        shares = (1 if w is None else w[tested]) / np.bincount(tested)[tested]
        fit = aggregate(
            columns, y[tested], self.method, shares, temperature=self.temperature, nu=self.nu
        )
        self.weights_, self.optimality_gap_ = fit.weights, fit.optimality_gap
        self.estimators_ = [clone(m).fit(X, y, **params[name]) for name, m in members.items()]
        self.named_estimators_ = Bunch(**dict(zip(members, self.estimators_, strict=True)))
        return self

    def predict(self, X: Any) -> Floats:
        """The weighted mean of the predictions. A regressor of weight zero is not asked."""
        check_is_fitted(self)
        if hasattr(X, "columns"):
            validate_data(self, X, reset=False, skip_check_array=True)
        names, used = list(self.named_estimators_), np.flatnonzero(self.weights_)
        columns = [_predictions(names[j], self.estimators_[j], X) for j in used]
        return np.asarray(np.column_stack(columns) @ self.weights_[used])

    def get_metadata_routing(self) -> Any:
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        for name, member in self._members().items():
            fitting = MethodMapping().add(caller="fit", callee="fit")
            router.add(**{f"member {name}": member}, method_mapping=fitting)
        splitting = MethodMapping().add(caller="fit", callee="split")
        return router.add(splitter=self.cv, method_mapping=splitting)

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
        tags.input_tags.pairwise = any(each.pairwise for each in inputs)
        return tags

    def _checked_members(self) -> dict[str, Any]:
        members = self._members()
        if not members or len(members) < len(self.estimators):
            raise InputError(
                "estimators must be a list of regressors, or of (name, regressor) pairs whose "
                f"names differ, but is {self.estimators!r}."
            )
        for name, member in members.items():
            kind = get_tags(member).estimator_type
            if kind not in ("regressor", None) or not hasattr(member, "predict"):
                raise InputError(
                    f"estimators must be regressors, but {name!r} is a {kind or 'transformer'}. "
                    "To mix classifiers, pass their held-out probabilities to aggregate()."
                )
        return members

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


def _held_out(
    name: str, member: Any, X: Any, y: Floats, params: dict[str, Any], train: Indices, test: Indices
) -> Floats:
    """The member's predictions for the rows `test`, from a fit to the rows `train`."""

    def part(rows: Indices) -> Any:
        block = _safe_indexing(X, rows)
        # A precomputed kernel has a column for each row fitted.
        return (
            _safe_indexing(block, train, axis=1) if get_tags(member).input_tags.pairwise else block
        )

    def fitted_part(value: Any) -> Any:
        by_row = isinstance(value, list) or len(getattr(value, "shape", ())) > 0
        return _safe_indexing(value, train) if by_row and np.shape(value)[0] == len(y) else value

    params = {key: fitted_part(value) for key, value in params.items()}
    return _predictions(name, clone(member).fit(part(train), y[train], **params), part(test))


def _predictions(name: str, member: Any, X: Any) -> Floats:
    return as_vector(member.predict(X), f"the prediction of {name!r}")


def _weighted(member: Any, w: Floats | None) -> dict[str, Floats]:
    """The argument that gives the weights to a regressor, or to a pipeline's last step."""
    prefix = ""
    while isinstance(member, Pipeline):
        name, member = member.steps[-1]
        prefix += f"{name}__"
    return {} if w is None else {f"{prefix}sample_weight": w}
