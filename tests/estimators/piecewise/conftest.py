import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def sample(rng):
    def sample(n, d):
        X = rng.random((n, d))
        return X, np.sin(4 * X.sum(axis=1)) + 0.3 * rng.standard_normal(n)

    return sample
