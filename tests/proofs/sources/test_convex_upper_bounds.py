"""The audit of the upper bounds, with its prose arguments tried on real functions."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import lsq_linear

from riskbounds.proofs import Context, Outcome, value_of
from riskbounds.proofs.sources.convex import (
    section_3_0,
    section_3_1_2,
    section_3_1_2_remark,
    section_3_1_3,
    section_7_3,
    section_7_4,
)
from riskbounds.proofs.sources.convex.notation import c1, kappa1
from riskbounds.verify.audit.collect import select
from riskbounds.verify.studies.convex.upper_constants import constants

THEOREMS = [f"convex/theorem-{number}" for number in (2.1, 2.2, 2.3, 3.1, 3.3, 6.1, 6.2)]
FALSE = {
    "convex/section-3/gamma-curved",
    "convex/section-3.1.1/pieces",
    "convex/section-3.1.1/spacing",
    "convex/section-3.1.1/piece-bound",
    "convex/theorem-3.3/uniform-bound",
    "convex/remark-3.3/radius",
    "convex/section-3.1.3/inner-loss",
    "convex/eq-15",
    "convex/section-4.2/least-delta",
}


@pytest.fixture(scope="module")
def settled(outcome_of):
    """The claims, and their final outcomes with no help from simulation."""
    selection = select([*THEOREMS, *sorted(FALSE)])
    own = {
        claim.id: Outcome("open", "") if claim.supports else outcome_of(claim)
        for claim in selection.claims
    }
    return selection.graph.claims, selection.graph.settle(own)


@pytest.mark.parametrize("name", THEOREMS)
def test_an_upper_bound_survives_the_errors_in_its_proof(name, settled):
    assert settled[1][name].verdict == "derived"


def test_each_false_step_has_a_witness_a_consequence_and_a_repair_that_holds(settled):
    claims, final = settled
    assert {name for name, outcome in final.items() if outcome.verdict == "refuted"} == FALSE
    for name in FALSE:
        assert final[name].witness
        assert claims[name].consequence in ("proof", "slip")
        assert claims[name].effect
        assert final[claims[name].repair.id].verdict in ("proved", "derived")


def convex_projection(x, values):
    """By bounded least squares on a line and hinges."""
    basis = np.column_stack([np.ones_like(x), x, np.maximum(x[:, None] - x[1:-1], 0)])
    least = np.r_[-np.inf, -np.inf, np.zeros(len(x) - 2)]
    return basis @ lsq_linear(basis, values, (least, np.inf), method="bvls", tol=1e-14).x


@pytest.mark.parametrize("index", [3, 20, 50, 85])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_value_of_a_unit_convex_function_is_within_lemma_7_3(index, sign):
    x = (np.arange(101) + 0.5) / 101
    # The largest inner product with a unit vector of a cone is the norm of the projection on it.
    largest = np.linalg.norm(convex_projection(x, sign * np.sqrt(101) * np.eye(101)[index]))
    at = {section_7_3.y: x[index]}
    assert largest <= 1.02 * value_of(section_7_3.both_signs.printed.rhs, at)
    if (index, sign) == (50, -1):
        assert largest == pytest.approx(value_of(section_7_3.best.printed.rhs, at), rel=0.02)


def mass_eigenvalues(size):
    """Of the integral of a squared broken line with unit gaps, by Simpson's exact rule."""
    left, right = np.eye(size)[:-1], np.eye(size)[1:]
    middle = (left + right) / 2
    return np.linalg.eigvalsh((left.T @ left + 4 * middle.T @ middle + right.T @ right) / 6)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6, 40])
def test_lemma_7_4_holds_for_all_values_on_an_even_design(size):
    claim = section_7_4.five_points.printed.rhs if size >= 5 else section_7_4.upper
    eigenvalues = mass_eigenvalues(size)
    assert 1 / eigenvalues[0] <= value_of(claim, {c1: 1, section_7_4.integral: 1}) + 1e-12
    assert eigenvalues[-1] <= 1


def test_the_printed_bound_on_the_inner_loss_fails_exactly_up_to_six_points():
    failing = [n for n in range(3, 40) if 6 * mass_eigenvalues(n - 2)[0] / n < 1 / (n - 2)]
    assert failing == [3, 4, 5, 6]


def test_the_witness_against_the_inner_loss_is_a_pair_of_convex_functions_in_the_ball(settled):
    witness = settled[1]["convex/section-3.1.3/inner-loss"].witness
    p, q = (float(witness[symbol]) for symbol in (section_3_1_3.p, section_3_1_3.q))
    x, gap = np.arange(6) / 6, np.array([0, p, -q, q, -p, 0]) / 400
    for function in x**2, x**2 + gap:
        assert np.diff(function, 2).min() >= 0
        assert np.mean(function**2) <= 1
    integral = quad(lambda t: np.interp(t, x, gap) ** 2, x[1], x[4], points=x[2:4])[0]
    assert np.mean(gap[1:-1] ** 2) / (6 * integral) == pytest.approx(15 / 14)


@pytest.mark.parametrize("seed", range(5))
def test_the_convex_projection_of_a_concave_function_is_its_least_squares_line(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.random(12))
    concave = (rng.normal(size=(6, 1)) * 5 * (x - rng.random((6, 1)))).min(axis=0) - x**2
    line = np.polyval(np.polyfit(x, concave, 1), x)
    assert convex_projection(x, concave) == pytest.approx(line, abs=1e-9)


def test_no_few_affine_pieces_approximate_a_parabola_better_than_the_repair_allows():
    n = 60
    x = np.arange(1, n + 1) / n
    # On an even design a parabola's error on a piece depends only on the piece's length.
    errors = [0, 0, 0] + [
        np.polyfit(x[:m], x[:m] ** 2, 1, full=True)[1][0] for m in range(3, n + 1)
    ]
    least = errors
    for k in range(1, n // 6 + 1):
        floor = value_of(section_3_0.curved_floor, {kappa1: 2, c1: 1})
        assert k**2.5 * np.sqrt(least[n] / n) >= floor
        least = [min(least[m - j] + errors[j] for j in range(m + 1)) for m in range(n + 1)]


def test_the_hinge_that_breaks_the_uniform_bound_is_in_the_class():
    def hinge(x):
        return 1000 / 3 * max(0, x - 0.97)

    assert quad(lambda x: hinge(x) ** 2, 0, 1, points=[0.97])[0] == pytest.approx(1)
    assert hinge(0.99) == pytest.approx(
        value_of(section_3_1_2.hinge.printed, {section_3_1_2.d: 0.01})
    )


@pytest.mark.parametrize(("j", "d"), [(1, 1), (3, 1), (2, 4)])
def test_the_distance_between_spikes_agrees_with_quadrature(j, d):
    def spike(i, t):
        return 2 ** (i / 2) * max(0, 1 - 2**i * t)

    corners = [2.0**-j, 2.0 ** -(j + d)]
    found = quad(lambda t: (spike(j, t) - spike(j + d, t)) ** 2, 0, 1, points=corners)[0]
    remark = section_3_1_2_remark
    assert found == pytest.approx(value_of(remark.distance.printed, {remark.q: 2 ** (-d / 2)}))


def test_the_table_of_constants_gives_each_gain():
    outcome = constants.check(constants, Context())
    gains = [float(row[-1].removesuffix("×")) for row in outcome.exhibits[0].rows]
    assert gains == pytest.approx([2, 3 / 0.805, np.sqrt(6), 1, 1], abs=0.005)


def test_a_best_constant_above_the_printed_one_refutes_the_table(monkeypatch):
    monkeypatch.setattr(section_7_4, "upper", section_7_4.upper * 5 / 6)
    assert constants.check(constants, Context()).verdict == "refuted"
