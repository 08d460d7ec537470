import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from riskbounds.estimators import ConvexRegression

X = np.random.default_rng(0).random((200, 1))
Y = np.sqrt(X[:, 0]) + 0.05 * np.random.default_rng(1).standard_normal(200)


def test_a_grid_search_over_a_pipeline_finds_the_shape():
    pipeline = make_pipeline(StandardScaler(), ConvexRegression())
    search = GridSearchCV(pipeline, {"convexregression__shape": ["convex", "concave"]}, cv=KFold(3))
    assert search.fit(X, Y).best_params_ == {"convexregression__shape": "concave"}


def test_the_band_survives_pickling_and_follows_a_refit():
    model = ConvexRegression("concave").fit(X, Y)
    band = model.predict_interval(X)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_interval(X[:, 0]), band)
    assert_allclose(model.fit(X, 2 * Y).predict_interval(X), 2 * band)


def test_a_column_of_another_name_is_refused():
    model = ConvexRegression().fit(pd.DataFrame(X, columns=["dose"]), Y)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(pd.DataFrame(X, columns=["age"]))
