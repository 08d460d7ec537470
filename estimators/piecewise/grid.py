"""The space of piecewise polynomials: its terms, its size, and how fine to make it."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, Indices

MAX_COEFFICIENTS = 10**6
MAX_WORK = 10**9  # Cells times the cube of the terms in each: the cost of the solves.
ALWAYS_TRIED = 10


def coefficient_limit(terms: int) -> int:
    return min(MAX_COEFFICIENTS, MAX_WORK // terms**2)


def check_size(d: int, degree: int, cells: int) -> None:
    """Refuse a space that is too large, before anything is allocated."""
    terms = math.comb(d + degree, degree)
    count, limit = terms * cells**d, coefficient_limit(min(terms, 1000))
    if count > limit:
        asked = f"{count:,}" if count < 10**24 else f"about 10^{math.log10(count):.0f}"
        raise InputError(
            f"the fit may have at most {limit:,} coefficients, but degree {degree} with {cells:,} "
            f"cells along each of {d} axes needs {asked}. Lower cells or degree, or drop columns."
        )


@lru_cache(maxsize=32)
def term_powers(d: int, degree: int) -> Indices:
    """Each term's degree along each axis, in order of total degree.

    >>> term_powers(2, 2).tolist()
    [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2]]
    """
    choices = (c for k in range(degree + 1) for c in combinations_with_replacement(range(d), k))
    return np.array([np.bincount(np.array(axes, int), minlength=d) for axes in choices], np.int64)


def legendre(u: Floats, degree: int) -> Floats:
    """The polynomials that are orthonormal on [0, 1], at `u`, along a new last axis."""
    return np.asarray(legvander(2 * u - 1, degree) * np.sqrt(2 * np.arange(degree + 1) + 1))


def coarser(m: int, degree: int) -> tuple[Indices, Floats]:
    """Which of m // 2 intervals holds the centre of each of m, and the change of basis."""
    nodes, projector = quadrature(degree)
    ratio, intervals = (m // 2) / m, np.arange(m)
    parents = (2 * intervals + 1) * (m // 2) // (2 * m)
    inside = (intervals[:, None] + nodes) * ratio - parents[:, None]
    return parents, np.ascontiguousarray(np.tensordot(legendre(inside, degree), projector, (1, 0)))


@lru_cache(maxsize=32)
def quadrature(degree: int) -> tuple[Floats, Floats]:
    """Points of [0, 1], and the matrix from a polynomial's values there to its coefficients."""
    nodes, weights = leggauss(degree + 1)
    return (nodes + 1) / 2, legendre((nodes + 1) / 2, degree) * weights[:, None] / 2


def cells_for_smoothness(n: int, d: int, smoothness: float | Fraction) -> int:
    """m = ⌈n^(1/(2β+d))⌉ in integers: the least m with m^p ≥ n^q, where 2β + d = p/q.

    β is read as the nearest fraction whose denominator is at most 10,000.

    >>> cells_for_smoothness(3125, 1, 2), math.ceil(3125 ** (1 / 5))
    (5, 6)
    """
    p, q = (2 * Fraction(smoothness).limit_denominator(10_000) + d).as_integer_ratio()
    m = max(1, int(n ** (q / p) * (1 - 1e-12)))  # Floats give a start that is never too high.
    while m**p < n**q:
        m += 1
    return m


def search_cells(score: Callable[[int], float], n: int, d: int, terms: int) -> dict[int, float]:
    """The scores of the numbers of cells tried, in increasing order of that number.

    Every small number is tried, since an edge may meet a kink. So is every power of two, since
    detail can hide from all coarser grids. Then come the numbers around the best.
    """
    most = min(n // 2, coefficient_limit(terms)) // terms
    largest = max(1, int(most ** (1 / d) + 1e-9))
    ladder = {*range(1, ALWAYS_TRIED + 1), *(2**k for k in range(largest.bit_length()))}
    scores = {m: score(m) for m in sorted(ladder) if m <= largest}
    best = min(scores, key=scores.__getitem__)
    around = {min(round(best * 2 ** (k / 4)), largest) for k in range(-3, 4)}
    scores |= {m: score(m) for m in sorted(around - set(scores))}
    return dict(sorted(scores.items()))
