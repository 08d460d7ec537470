"""Sums that kernels share."""

from riskbounds.estimators.inputs import Floats
from riskbounds.estimators.jit import vector_kernel


@vector_kernel
def dot(a: Floats, b: Floats) -> float:
    """The inner product, without a call to BLAS."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
