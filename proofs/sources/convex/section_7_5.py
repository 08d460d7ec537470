"""Lemma 7.5, reconstructed: the convex projection of a concave function is affine."""

from collections.abc import Sequence
from itertools import combinations

from sympy import Matrix, S, expand

from riskbounds.proofs import Claim, Equals, Follows, Formula, real

x, f, psi = real("x_1:5"), real("f_1:5"), real("psi_1:5")


def bend(values: Sequence[Formula], i: int, j: int, k: int) -> Formula:
    """The determinant of the rows (1, x, value) at three points: positive where they bend up."""
    return (x[j] - x[i]) * (values[k] - values[i]) - (x[k] - x[i]) * (values[j] - values[i])


def difference_of_sides() -> Formula:
    lines = Matrix([[1, point] for point in x])
    gram = lines.T * lines
    scaled_residual = gram.det() * Matrix(f) - lines * gram.adjugate() * lines.T * Matrix(f)
    bends = sum(bend(f, *triple) * bend(psi, *triple) for triple in combinations(range(len(x)), 3))
    return expand(scaled_residual.dot(psi) - bends)


triples = Claim(
    "convex/lemma-7.5/triples",
    r"An identity on any four points. Here $e$ is the residual of $f$ from its least squares line, "
    r"$G > 0$ the Gram determinant of 1 and $x$, and $D_f$ the determinant of $(1, x, f)$ at three "
    "of the points.",
    lead=r"G \sum_i e_i \psi_i - \sum_{i<j<k} D_f D_\psi =",
    printed=S.Zero,
    check=Equals(difference_of_sides),
    origin="added",
)

lemma = Claim(
    "convex/lemma-7.5",
    "The least squares line of a concave function is a convex projection of it.",
    check=Follows(),
    uses=[triples],
    assumes=[
        "The identity is a case of the Cauchy-Binet formula, so it holds for every $n$.",
        r"For concave $f$ and convex $\psi$, $D_f \le 0 \le D_\psi$. So the residual makes no "
        "acute angle with a convex function and is orthogonal to the line: that is a projection.",
    ],
    origin="reconstructed",
)
