import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_regression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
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
