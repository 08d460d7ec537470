import numpy as np
import pandas as pd
import polars as pl
import pytest

from riskbounds.estimators import (
    ConvexRegression,
    InputError,
    PiecewisePolynomial,
    convex_regression,
)
from riskbounds.estimators.core.inputs import as_vector

STEPS = np.arange(9)
STAMPS = 1_750_000_000_000_000_001 + 10 * STEPS
Y = (STEPS - 4.0) ** 2
KINDS = {
    "integers": STAMPS,
    "unsigned": STAMPS.astype("uint64") + 2**63,
    "objects": STAMPS.astype(object),
    "list": STAMPS.tolist(),
    "nanoseconds": STAMPS.astype("datetime64[ns]"),
    "microseconds in polars": pl.Series((STAMPS[0] // 1000 + STEPS).astype("datetime64[us]")),
    "days": STEPS.astype("datetime64[D]"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_timestamps_give_the_fit_on_their_offsets(kind):
    fit = convex_regression(KINDS[kind], Y)
    assert fit.fitted == pytest.approx(Y)
    assert fit.predict(KINDS[kind][3:5]) == pytest.approx(Y[3:5])
    model = ConvexRegression().fit(KINDS[kind], Y)
    assert model.predict(KINDS[kind][3:5]) == pytest.approx(Y[3:5])


@pytest.mark.parametrize("kind", ["int64", "datetime64[ns]"])
def test_a_column_of_timestamps_keeps_its_digits_beside_floats(kind):
    table = pd.DataFrame({"t": STAMPS.astype(kind), "z": np.sin(STEPS)})
    model = PiecewisePolynomial(2, 1).fit(table, Y)
    assert model.predict(table[3:5]) == pytest.approx(Y[3:5], abs=1e-9)


def test_what_has_no_origin_refuses_integers_that_floats_would_merge():
    with pytest.raises(InputError, match="subtract the least"):
        as_vector(STAMPS, "y")
    with pytest.raises(InputError, match="must hold dates"):
        convex_regression(KINDS["days"], Y).predict([1.0])
    with pytest.raises(InputError, match="position 1"):
        convex_regression(np.array(["2024-01-01", "NaT"], "datetime64[D]"), [1, 2])
