import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from riskbounds.estimators import ConvexRegression

X = np.random.default_rng(0).random((200, 1))
Y = np.sqrt(X[:, 0]) + 0.05 * np.random.default_rng(1).standard_normal(200)


class FirstColumn(ConvexRegression):
    """scikit-learn's checks bring several features; this shows the estimator only one."""

    def fit(self, X, y, sample_weight=None):
        return super().fit(np.asarray(X)[:, 0], y, sample_weight)

    def predict(self, X):
        return super().predict(np.asarray(X)[:, 0])

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = False, True
        return tags


@pytest.mark.parametrize(
    "check",
    [
        "estimator_cloneable",
        "estimator_repr",
        "no_attributes_set_in_init",
        "get_params_invariance",
        "set_params",
        "estimators_unfitted",
        "estimators_fit_returns_self",
        "estimators_overwrite_params",
        "dont_overwrite_parameters",
        "dict_unchanged",
        "estimators_dtypes",
        "estimators_nan_inf",
        "estimators_pickle",
        "readonly_memmap_input",
        "pipeline_consistency",
        "fit_score_takes_y",
        "fit_idempotent",
        "fit_check_is_fitted",
        "fit2d_1sample",
        "fit2d_1feature",
        "regressors_int",
        "methods_sample_order_invariance",
        "methods_subset_invariance",
        "sample_weights_list",
        "sample_weights_pandas_series",
        "sample_weights_shape",
        "sample_weights_not_overwritten",
        "sample_weight_equivalence_on_dense_data",
    ],
)
def test_it_passes_the_scikit_learn_check(check):
    getattr(estimator_checks, f"check_{check}")("ConvexRegression", FirstColumn())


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
