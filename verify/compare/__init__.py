"""Least squares beside the Bayesian spline."""

from riskbounds.verify.compare.run import compare

__all__ = ["compare"]
