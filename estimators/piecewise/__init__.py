"""Piecewise polynomials on a grid of cells."""
