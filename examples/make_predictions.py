"""Writes predictions.csv: five models' held-out predictions on simulated data.

The data follow Friedman's first benchmark function, with ten inputs and noise of variance 1. The
models are fitted to 300 rows and predict 400 others.
"""

from pathlib import Path

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

TRAINING = 300
MODELS = {
    "linear": LinearRegression(),
    "neighbours": KNeighborsRegressor(),
    "forest": RandomForestRegressor(random_state=0),
    "boosting": GradientBoostingRegressor(random_state=0),
    "kernel": SVR(C=30),
}

if __name__ == "__main__":
    X, y = make_friedman1(TRAINING + 400, noise=1.0, random_state=0)
    columns = [m.fit(X[:TRAINING], y[:TRAINING]).predict(X[TRAINING:]) for m in MODELS.values()]
    np.savetxt(
        Path(__file__).with_name("predictions.csv"),
        np.column_stack([y[TRAINING:], *columns]),
        fmt="%.4f",
        delimiter=",",
        header=",".join(["target", *MODELS]),
        comments="",
    )
