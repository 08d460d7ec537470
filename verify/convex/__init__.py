"""The convex-regression paper's bounds against real estimators."""
