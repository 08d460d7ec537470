import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import softmax
from sklearn import clone, config_context
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import make_regression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, TimeSeriesSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from riskbounds.estimators import AggregateRegressor, aggregate

X, y = make_regression(80, 4, noise=60, random_state=0)
MEMBERS = [("line", Ridge()), ("tree", DecisionTreeRegressor(random_state=0))]


@parametrize_with_checks([AggregateRegressor([("a", Ridge()), ("b", Ridge(30))], cv=2)])
def test_it_passes_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["convex", "q", "exponential"])
def test_the_weights_come_from_out_of_fold_predictions(method):
    model = AggregateRegressor(MEMBERS, method).fit(X, y)
    held_out = np.column_stack([cross_val_predict(m, X, y) for _, m in MEMBERS])
    assert model.weights_ == pytest.approx(aggregate(held_out, y, method).weights)
    assert model.weights_[1] < 0.5  # The tree is perfect on the rows that it has seen.
    members = np.column_stack([m.predict(X) for m in model.estimators_])
    assert model.predict(X) == pytest.approx(members @ model.weights_)


def test_it_works_in_a_pipeline_a_grid_search_and_a_pickle():
    grid = {"method": ["select", "star"], "line__alpha": [1e6, 1], "tree": [LinearRegression()]}
    pipeline = make_pipeline(StandardScaler(), AggregateRegressor(MEMBERS, cv=2))
    search = GridSearchCV(pipeline, {f"aggregateregressor__{k}": v for k, v in grid.items()}, cv=2)
    fitted = search.fit(X, y).best_estimator_[-1].named_estimators_
    assert fitted.line.alpha == search.best_params_["aggregateregressor__line__alpha"]
    assert isinstance(fitted.tree, LinearRegression)
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


def test_data_frames_weights_and_groups_reach_pipelines():
    frame = pd.DataFrame({"kind": list("ab") * 20})
    member = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), LinearRegression())
    target, weights = np.tile([0.0, 5, 100, 5], 10), np.tile([1, 1, 0, 1], 10)
    model = AggregateRegressor([member], cv=GroupKFold(2))
    model.fit(frame, target, sample_weight=weights, groups=np.arange(40) // 4)
    assert model.predict(frame[:2]) == pytest.approx([0, 5])


@pytest.mark.parametrize("members", [[], Ridge(), [("a", Ridge())] * 2, [("cv", Ridge())], ["a"]])
def test_a_malformed_list_of_members_is_refused(members):
    with pytest.raises(ValueError, match="estimators must be a list"):
        AggregateRegressor(members).fit(X, y)


@pytest.mark.parametrize("member", [LogisticRegression(), make_pipeline(LogisticRegression())])
def test_a_classifier_is_refused_by_name(member):
    with pytest.raises(ValueError, match="'labels' is a classifier"):
        AggregateRegressor([*MEMBERS, ("labels", member)]).fit(X, y > 0)


def test_a_member_that_predicts_nan_is_named():
    lost = TransformedTargetRegressor(func=np.positive, inverse_func=lambda y: y * np.nan)
    with pytest.raises(ValueError, match=r"prediction of 'lost' .* NaN"):
        AggregateRegressor([*MEMBERS, ("lost", lost.set_params(check_inverse=False))]).fit(X, y)


def test_a_splitter_that_is_no_partition_counts_each_tested_row_once():
    def weights(cv):
        return AggregateRegressor(MEMBERS, "exponential", cv, temperature=1e6).fit(X, y).weights_

    splits = list(TimeSeriesSplit(3).split(X))
    errors = [
        sum(np.sum((clone(m).fit(X[a], y[a]).predict(X[b]) - y[b]) ** 2) for a, b in splits)
        for _, m in MEMBERS
    ]
    assert weights(TimeSeriesSplit(3)) == pytest.approx(softmax(-np.array(errors) / 1e6))
    assert weights(splits * 2) == pytest.approx(weights(splits))


def test_a_precomputed_kernel_gives_the_fit_on_its_features_in_a_search_too():
    def predictions(kernel, table):
        model = AggregateRegressor([KernelRidge(alpha, kernel=kernel) for alpha in (1, 30)])
        return cross_val_predict(model, table, y, cv=2)

    assert predictions("precomputed", X @ X.T) == pytest.approx(predictions("linear", X))


def test_routing_gives_each_member_and_the_splitter_what_they_request():
    w, groups = np.arange(80.0) % 3, np.arange(80) // 8
    with config_context(enable_metadata_routing=True):
        members = [Ridge().set_fit_request(sample_weight=how) for how in (True, False, "own")]
        model = make_pipeline(AggregateRegressor(members, cv=GroupKFold(2)))
        fitted = model.fit(X, y, sample_weight=w, own=2 - w, groups=groups)[0].estimators_
    for member, weights in zip(fitted, (w, None, 2 - w), strict=True):
        assert member.coef_ == pytest.approx(Ridge().fit(X, y, weights).coef_)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_an_aggregate_matches_a_frames_columns_by_name(frame):
    fit = aggregate(frame({"a": [0, 0], "b": [4, 4]}), [1, 1])
    assert fit.predict(frame({"b": [8], "note": ["new"], "a": [0]})) == pytest.approx([2])
    with pytest.raises(ValueError, match="'b' was fitted"):
        fit.predict(frame({"a": [0], "c": [8]}))
