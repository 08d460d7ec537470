"""Simulations of the aggregation procedures."""

MODULES = ["procedures", "winners"]
