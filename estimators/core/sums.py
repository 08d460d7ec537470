"""Sums that the estimators share: inner products, means and the least-squares line."""

from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.jit import vector_kernel


@vector_kernel
def dot(a: Floats, b: Floats) -> float:
    """The inner product, without a call to BLAS."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@vector_kernel
def means(x: Floats, y: Floats, w: Floats) -> tuple[float, float, float]:
    """The weighted means of x and y, and the total weight."""
    total = x_sum = y_sum = 0.0
    for i in range(len(x)):
        total, x_sum, y_sum = total + w[i], x_sum + w[i] * x[i], y_sum + w[i] * y[i]
    return x_sum / total, y_sum / total, total


@vector_kernel
def line(x: Floats, y: Floats, w: Floats) -> tuple[tuple[float, float], float]:
    """The intercept and slope of the weighted least-squares line, and its sum of squares."""
    x_mean, y_mean, _ = means(x, y, w)
    spread = cross = squares = 0.0
    for i in range(len(x)):
        spread += w[i] * (x[i] - x_mean) ** 2
        cross += w[i] * (x[i] - x_mean) * (y[i] - y_mean)
    slope = cross / spread if spread else 0.0
    for i in range(len(x)):
        squares += w[i] * (y[i] - y_mean - slope * (x[i] - x_mean)) ** 2
    return (y_mean - slope * x_mean, slope), squares
