import warnings

import pytest
from sklearn.isotonic import IsotonicRegression

from riskbounds.estimators import ConvexRegression
from riskbounds.verify.records import encode
from riskbounds.verify.simulate import simulate


@pytest.mark.parametrize(
    ("estimator", "applies"),
    [
        ("lse", True),
        (ConvexRegression(), True),
        (ConvexRegression("concave"), False),
        (IsotonicRegression(), False),
    ],
)
def test_the_upper_bound_is_offered_only_for_convex_least_squares(estimator, applies):
    saved = encode(simulate("x**2", estimator, n=50, reps=4, jobs=1)).decode()
    assert ("Theorem 2.1 applies" in saved) == ("Theorem 2.1 with C = 1" in saved) == applies


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_estimators_warning_is_shown_once(jobs):
    def shaky(x, y):
        warnings.warn(f"did not converge at {y[0]}", stacklevel=1)
        return y

    with pytest.warns(UserWarning, match="shaky warned") as shown:
        result = simulate("x", [shaky, "lse"], n=[10, 20], reps=40, jobs=jobs)
    assert len(shown) == sum("warned" in note for note in result.notes) == 1
