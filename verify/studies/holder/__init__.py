"""The note on the Hölder rate against real estimators."""

MODULES = ["constants", "quadrature", "simulations"]
