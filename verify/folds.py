"""Folds for cross-validation."""

import math

import numpy as np
from numpy.typing import NDArray

FOLDS = 10


def deal(n: int, folds: int, rng: np.random.Generator, run: int | None = None) -> NDArray[np.intp]:
    """The fold of each of n rows. Each `run` of neighbours, by default all, is dealt out evenly."""
    runs = np.arange(math.ceil(n / (run or n)) * (run or n)).reshape(-1, run or n)
    return np.asarray(rng.permuted(runs, axis=1).ravel()[:n] % folds)
