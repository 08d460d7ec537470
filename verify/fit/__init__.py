"""Convex least squares on a sample."""

from riskbounds.verify.fit.run import fit

__all__ = ["fit"]
