"""The packing of Theorem 3.2, built on a design and measured against (18) to (22)."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from riskbounds.proofs import Claim, Context, Formula, value_of
from riskbounds.proofs.sources.convex import notation as paper
from riskbounds.proofs.sources.convex import section_3_2 as proof
from riskbounds.proofs.sources.convex.section_7_1 import lower
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.records import Figure, Series
from riskbounds.verify.simulate.problems import GAPS, fixed_design
from riskbounds.verify.simulated import Comparison, Simulated, Study
from riskbounds.verify.studies.convex.curvature import Curvature
from riskbounds.verify.studies.convex.hypercube import Hypercube

TRUTH, CURVATURE, N, M = "x**4", Curvature(1 / 4, 1, 3 / 4, 12), 400, 12
ROUNDING = 1e-9
APART = r"\ell^2(\phi_\tau, \phi_{\tau'}) \ge"
SETTING = (
    f"For $\\phi_0 = x^4$, $[a, b] = [1/4, 1]$, $m = {M}$, a jittered design of {N} points and a "
    "greedy code $W$"
)


def greedy_code(bits: int, distance: int) -> NDArray[np.int64]:
    """Rows of bits: each is the least word that keeps `distance` from all before it."""
    free, words = np.arange(2**bits), []
    while len(free):
        words.append(free[0])
        free = free[np.bitwise_count(free ^ free[0]) >= distance]
    return np.asarray(np.array(words)[:, None] >> np.arange(bits) & 1, dtype=np.int64)


def _at(formula: Formula, hamming: int = 1) -> float:
    a, b, kappa1, kappa2 = CURVATURE
    values = {paper.n: N, paper.m: M, paper.width: b - a, paper.c2: GAPS["jittered"][1]}
    values |= {paper.kappa1: kappa1, paper.kappa2: kappa2, proof.hamming: hamming}
    return value_of(formula, values)


@cache
def _code() -> NDArray[np.int64]:
    return greedy_code(M, math.ceil(_at(proof.code_distance)))


def _cube(x: Array, m: int = M) -> Hypercube:
    return Hypercube(TRUTH, x, m, CURVATURE.a, CURVATURE.b)


def _packing(cube: Hypercube) -> Array:
    return np.array([cube.vertex(tau) for tau in _code()])


def _grid() -> Array:
    """It holds the cells' ends, so that a plot shows every corner."""
    return np.linspace(0, 1, 321)


def _convexity(claim: Claim, context: Context) -> Study:
    comparisons = []
    for name, x in ("the design", fixed_design("jittered", N)), ("a grid", _grid()):
        turns = np.diff(np.diff(_packing(_cube(x))) / np.diff(x))
        least = Measured(float(turns.min()))
        comparisons.append(Comparison(f"least rise in slope on {name}", least, ">=", -ROUNDING))
    coarse = _cube(_grid(), 3)
    curves = [
        Series("φ_τ for τ = (1, 0, 1)", coarse.x.tolist(), coarse.vertex([1, 0, 1]).tolist()),
        Series("φ₀", coarse.x.tolist(), coarse.centre.tolist(), "dashed"),
    ]
    caption = "With only three cells, so that the chords can be seen."
    return Study(comparisons, exhibits=[Figure("A vertex of the cube", "x", "φ", curves, caption)])


def _radius(claim: Claim, context: Context) -> Study:
    cube, bound = _cube(_grid()), _at(claim.printed)
    rises = _packing(cube) - cube.centre
    curves = [
        Series(f"τ = {''.join(map(str, _code()[k]))}", cube.x.tolist(), rises[k].tolist())
        for k in (len(rises) // 3, -1)
    ]
    curves.append(Series("the bound (18)", [0, 1], [bound, bound], "dashed"))
    figure = Figure("Two members of the packing", "x", "φ_τ − φ₀", curves)
    largest = Measured(float(np.abs(rises).max()))
    return Study([Comparison("largest distance from φ₀", largest, "<=", bound)], exhibits=[figure])


@cache
def _pairs() -> tuple[Array, Array]:
    """The Hamming distance and the squared distance l^2 of every pair in the packing."""
    from scipy.spatial.distance import pdist

    functions = _packing(_cube(fixed_design("jittered", N)))
    return pdist(_code(), "cityblock"), pdist(functions, "sqeuclidean") / N


def _growth(claim: Claim, context: Context) -> Study:
    hamming, squared = _pairs()
    counts = np.unique(hamming).astype(int).tolist()
    least = [float(squared[hamming == count].min()) for count in counts]
    certified = proof.hamming * lower.printed.rhs.subs(paper.width, proof.cell)
    curves = [Series("closest pair", counts, [*least], "markers")] + [
        Series(name, counts, [_at(bound, count) for count in counts], "dashed")
        for name, bound in [("with the certified constant", certified), ("(35)", claim.printed)]
    ]
    figure = Figure("Separation in the packing", "cells that differ", "ℓ²", curves, log_y=True)
    ratio = Measured(float((squared / hamming).min()))
    comparisons = [
        Comparison("n against (21)", Measured(N), ">=", _at(proof.eq_21.printed.rhs)),
        Comparison("least ℓ² for each cell that differs", ratio, ">=", _at(claim.printed)),
    ]
    return Study(comparisons, exhibits=[figure])


def _separation(claim: Claim, context: Context) -> Study:
    least = Measured(float(_pairs()[1].min()))
    return Study([Comparison("least ℓ² of any pair", least, ">=", _at(claim.printed))])


def _size(claim: Claim, context: Context) -> Study:
    nearest = Measured(float(_pairs()[0].min()))
    comparisons = [
        Comparison("log |W|", Measured(math.log(len(_code()))), ">=", _at(claim.printed)),
        Comparison("least Hamming distance", nearest, ">=", _at(proof.code_distance)),
    ]
    return Study(comparisons, f"The code has {len(_code())} words.")


convexity = Claim(
    "convex/section-3.2/built-convex",
    f"{SETTING}, every $\\phi_\\tau$ is convex, up to rounding.",
    check=Simulated(_convexity),
    supports=[proof.cube],
    origin="added",
)

radius = Claim(
    "convex/eq-18/built",
    f"{SETTING}, every $\\phi_\\tau$ is within (18) of $\\phi_0$, and so in the ball of (19).",
    lead=r"\sup_x |\phi_\tau(x) - \phi_0(x)| \le",
    printed=proof.eq_18.printed,
    check=Simulated(_radius),
    supports=[proof.cube],
    origin="added",
)

growth = Claim(
    "convex/eq-20/built",
    f"{SETTING}, (21) holds, and every pair is as far apart as (20) and (35) say.",
    lead=APART,
    printed=proof.eq_20.printed,
    check=Simulated(_growth),
    supports=["convex/theorem-3.2/whole-cells"],
    origin="added",
)

separation = Claim(
    "convex/eq-22/built",
    f"{SETTING}, every pair is as far apart as (22) says.",
    lead=APART,
    printed=proof.eq_22.printed,
    check=Simulated(_separation),
    supports=growth.supports,
    origin="added",
)

size = Claim(
    "convex/section-3.2/built-code",
    f"{SETTING}, the code keeps a distance of $m/4$ and is as large as the proof needs.",
    lead=r"\log |W| \ge",
    printed=proof.code_log_size,
    check=Simulated(_size),
    supports=growth.supports,
    origin="added",
)
