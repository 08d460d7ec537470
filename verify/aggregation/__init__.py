"""Simulations of the aggregation procedures."""
