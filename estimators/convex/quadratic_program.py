"""The reference solver: Guntuboyina and Sen's quadratic program, by cvxpy and Clarabel."""

import warnings
from itertools import pairwise

import cvxpy as cp
import numpy as np

from riskbounds.estimators.convex.active_set import drop_knots
from riskbounds.estimators.convex.hats import point_moments
from riskbounds.estimators.core.errors import ConvergenceError, InputError
from riskbounds.estimators.core.inputs import Floats, Indices

TOLERANCES = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), 1e-12)
MOST_POINTS = 100_000


def quadratic_program(x: Floats, y: Floats, w: Floats, increasing: bool) -> tuple[Indices, Floats]:
    """Knots and values for a design in standard form. The caller must judge them.

    An interior-point method only approaches the fit, and can be far off while reporting
    success. So its answer only proposes the knots, and the values are refitted exactly.
    """
    if len(x) > MOST_POINTS:
        raise InputError(
            f'solver="cvxpy" takes at most {MOST_POINTS:,} distinct x, but got {len(x):,}. '
            'Use solver="active-set".'
        )
    theta = _solve(x, y, w, increasing)
    bends = np.diff(np.diff(theta) / np.diff(x))
    gaps = np.diff(x)
    depth = bends * gaps[:-1] * gaps[1:] / (gaps[:-1] + gaps[1:])
    knots = np.flatnonzero(np.r_[True, depth > 1e-13, True])
    table = np.array(
        [point_moments(x, y, w, a, b, x[a], x[b]) for a, b in pairwise(knots.tolist())]
    )
    values = theta[knots]
    count, _ = drop_knots(x, y, w, knots, table, values, increasing, False, len(x))
    return knots[:count], values[:count]


def _solve(x: Floats, y: Floats, w: Floats, increasing: bool) -> Floats:
    theta = cp.Variable(len(x))
    slopes = cp.multiply(1 / np.diff(x), cp.diff(theta))
    constraints = [slopes[0] >= 0] if increasing else []
    if len(x) > 2:
        constraints.append(cp.diff(slopes) >= 0)
    loss = cp.sum_squares(cp.multiply(np.sqrt(w / w.mean()), theta - y))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            cp.Problem(cp.Minimize(loss), constraints).solve(solver=cp.CLARABEL, **TOLERANCES)
        except (cp.SolverError, ValueError):
            theta.value = None
    if theta.value is None:
        raise ConvergenceError('solver="cvxpy" found no solution. Use solver="active-set".')
    return np.asarray(theta.value, dtype=np.float64)
