"""The convex-regression paper's bounds against real estimators."""

MODULES = [
    "ladder",
    "lower_constants",
    "packing",
    "study_bayes",
    "study_bounds",
    "study_explicit",
    "study_smoothness",
    "study_solver",
    "upper_constants",
]
