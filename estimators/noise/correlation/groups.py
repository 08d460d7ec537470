"""Correlation within groups of rows, such as repeated measures of one subject.

Sums over groups give the covariance of any statistic, however the rows are correlated, but only
where many groups take part. A model with one common correlation stands in where few do. The two
are blended by the number of groups that take part.
"""

from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.core.inputs import Floats, Indices

# The model counts for this many groups.
TRUST = 4.0
# The correlation at which its estimate is efficient.
TYPICAL = 0.3


class Groups(NamedTuple):
    """Each row's group, the mean `correlation` within groups, and the groups' degrees of freedom.

    The fit has taken part of their scatter; the whole is `absorbed` times what is left. As
    evidence of a trend in the variance, `echo` rows are worth one independent row.
    """

    codes: Indices
    size: int
    correlation: float
    freedom: float
    absorbed: float
    echo: float

    def blend(self, alone: Floats, common: Floats, seen: Floats, worth: Floats | float) -> Floats:
        """A covariance over σ², from what it would be if rows were independent, if a group's rows
        were all alike, and by the residuals of groups that are `worth` so many equal ones."""
        model = (1 - self.correlation) * alone + self.correlation * self.absorbed * common
        return (TRUST * model + worth * self.absorbed * seen) / (TRUST + worth)

    def totals(self, values: Floats, cells: Indices, rows: Indices | slice = slice(None)) -> Any:
        """The sparse table of the sums of `values`, for these rows, by group and by cell."""
        from scipy.sparse import csc_array

        return csc_array((values, (self.codes[rows], cells)), (self.size, cells.max() + 1))


def fit_groups(codes: Indices, x: Floats, z: Floats, spent: float) -> Groups:
    """From the weighted residuals z of a fit that `spent` so many degrees of freedom."""
    sizes = np.bincount(codes)
    pairs = sizes * (sizes - 1.0)
    products = (np.bincount(codes, z) ** 2 - np.bincount(codes, z * z)) / (z @ z) * (len(z) - spent)
    # A vast group is one draw of what groups share, however many pairs it holds.
    worth = (1 + (sizes - 1) * TYPICAL) ** -2
    correlation = float(np.clip(worth @ products / (worth @ pairs or 1.0), 0, 1))
    # The fit's level comes out of the groups' scatter. So does the rest of it, as far as
    # different groups lie at different x.
    rank = (x.searchsorted(x) + x.searchsorted(x, "right") - len(x)) / len(x)
    between = np.sum(np.bincount(codes, rank) ** 2 / sizes) / (rank @ rank or 1.0)
    left = max(len(sizes) - 1 - (spent - 1) * between, 1)
    # Large groups hold most of the variance. The others still tell the size of the noise.
    variances = sizes * (1 + (sizes - 1) * correlation)
    uneven = variances @ sizes / variances.sum() / sizes.mean()
    freedom, absorbed = max(left / uneven, min(left, 2)), len(sizes) / left
    echo = 1 + correlation**2 * between * pairs.sum() / len(z)
    return Groups(codes, len(sizes), correlation, float(freedom), float(absorbed), float(echo))
