"""The Bayesian convex spline."""
