"""The verdicts on the paper's lower bounds, and that the machine checks behind them can fail."""

from dataclasses import replace

import pytest
from sympy import Rational

from riskbounds.proofs import Context, Examples, Outcome
from riskbounds.proofs.deciding import prover, smt
from riskbounds.proofs.sources.convex import section_3_2, section_5
from riskbounds.proofs.sources.convex import section_3_2_gaps as gaps
from riskbounds.proofs.sources.convex import section_3_2_repair as entropy
from riskbounds.proofs.sources.convex import section_5_repair as risk
from riskbounds.proofs.sources.convex import section_5_sharper as sharper
from riskbounds.proofs.sources.convex import section_7_1 as lemma
from riskbounds.proofs.sources.convex.coverage import centred, coverage
from riskbounds.proofs.sources.convex.notation import c2, n, width
from riskbounds.verify.audit.collect import select

UNCOVERED = [section_5.theorem, gaps.constants]


def checked(claim, **changes):
    claim = replace(claim, **changes)
    return claim.check(claim, Context())


def by_id(value):
    return getattr(value, "id", None)


@pytest.fixture
def impatient(monkeypatch):
    """z3 would search at length for the proof of a claim that has none."""
    monkeypatch.setattr(smt, "HARD", smt.QUICK)
    monkeypatch.setattr(prover, "DEPTHS", (0,))


def test_the_theorems_fall_as_printed_and_stand_with_coverage(outcome_of):
    places = ["theorem-3.2", "remark-3.2", "theorem-5.1", "eq-38", "eq-39", "eq-31", "eq-22"]
    selection = select(f"convex/{place}" for place in places)
    skipped = Outcome("supported", "Simulations lend support, and settle none of these verdicts.")
    own = {c.id: skipped if c.simulated else outcome_of(c) for c in selection.claims}
    verdicts = {
        name.removeprefix("convex/"): outcome.verdict
        for name, outcome in selection.graph.settle(own).items()
    }
    for name in "theorem-3.2", "remark-3.2", "theorem-5.1", "eq-38":
        assert (verdicts[name], verdicts[f"{name}/repair"]) == ("refuted", "derived")
    for name in "theorem-3.2/sharper", "theorem-5.1/sharper", "theorem-5.1/sharper-large-n":
        assert verdicts[name] == "derived"
    assert "eq-22" not in verdicts  # As an inequality it fails with the theorems.
    assert (verdicts["eq-22/right-side"], verdicts["eq-31/right-side"]) == ("proved", "derived")
    assert "open" not in verdicts.values()


@pytest.mark.parametrize("claim", UNCOVERED, ids=by_id)
@pytest.mark.parametrize("least", [3, 100])
def test_the_search_finds_a_witness_with_no_hint(claim, least):
    outcome = checked(claim, given=[*claim.given, n >= least], check=Examples(claim.check.family))
    assert outcome.verdict == "refuted"
    assert outcome.witness[n] >= least
    assert outcome.witness[c2] * 100 < outcome.witness[width]  # The design is far too short.


@pytest.mark.parametrize("claim", UNCOVERED, ids=by_id)
def test_the_search_finds_none_once_the_design_reaches_both_ends(claim):
    search = Examples(claim.check.family | centred)
    assert checked(claim, check=search).verdict == "refuted"
    assert checked(claim, given=[*claim.given, *coverage], check=search).verdict == "open"


@pytest.mark.parametrize(
    ("claim", "factor"),
    [
        (entropy.whole_cells, "1.01"),
        (entropy.few_cells, "1.01"),
        (entropy.remark, "1.02"),
        (entropy.theorem, "1.01"),
        (entropy.sharper, "1.1"),
        (risk.small_radius, "1.3"),
        (risk.few_cells, "1.01"),
        (risk.whole_cells, "1.02"),
        (risk.theorem, "251"),
        (sharper.lowered_cube, "1.001"),
        (sharper.sharper, "1.03"),
        (sharper.large_n, "1.01"),
    ],
    ids=by_id,
)
@pytest.mark.usefixtures("impatient")
def test_a_slightly_larger_lower_bound_loses_its_proof(claim, factor):
    larger = claim.printed.lhs >= claim.printed.rhs * Rational(factor)
    assert checked(claim, printed=larger).verdict == "open"


@pytest.mark.parametrize(
    "claim", [entropy.few_cells, entropy.theorem, risk.small_radius, sharper.sharper], ids=by_id
)
@pytest.mark.usefixtures("impatient")
def test_a_repair_is_refuted_without_coverage(claim):
    given = [hypothesis for hypothesis in claim.given if hypothesis not in coverage]
    assert checked(claim, given=given).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "ratio"), [(lemma.lower, "12153/12152"), (lemma.upper, "11874/11875")], ids=by_id
)
def test_lemma_7_1s_constants_are_the_best_to_two_decimals(claim, ratio):
    tighter = claim.printed.func(claim.printed.lhs, claim.printed.rhs * Rational(ratio))
    assert checked(claim, printed=tighter).verdict == "refuted"


@pytest.mark.parametrize("claim", [lemma.lattice_below, lemma.lattice_above], ids=by_id)
def test_the_lattice_constants_fail_on_a_shorter_interval(claim):
    assert checked(claim, given=[*claim.given[:2], lemma.length >= 3]).verdict == "refuted"


def test_a_lattice_inequality_that_fails_only_for_many_points_is_refuted():
    late = lemma.length**2 <= 1000 * lemma.length
    assert checked(lemma.lattice_below, printed=late).verdict == "refuted"


def test_a_lattice_inequality_with_unbounded_fractions_is_not_proved():
    assert checked(lemma.lattice_below, given=[lemma.length >= 4]).verdict == "open"


def test_facts_without_an_argument_prove_nothing():
    assert checked(sharper.lowered_cube, assumes=[]).verdict == "open"


def test_a_code_size_that_the_count_does_not_reach_is_not_called_confirmed():
    claim = section_3_2.varshamov_gilbert
    assert "confirms" in checked(claim).evidence
    larger = claim.printed.lhs >= 3 * claim.printed.rhs
    assert "confirms" not in checked(claim, printed=larger).evidence
