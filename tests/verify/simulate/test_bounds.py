import numpy as np
import pytest

from riskbounds.estimators import InputError
from riskbounds.reports.maths import plain
from riskbounds.reports.page import page
from riskbounds.verify.engine import Measured
from riskbounds.verify.engine.moments import Moments
from riskbounds.verify.records import decode, encode
from riskbounds.verify.simulate import Simulation, simulate
from riskbounds.verify.simulate.bounds import Case, judge, own
from riskbounds.verify.simulate.formulas import read
from riskbounds.verify.simulate.typesetting import as_tex, neat


def mean(x, y):
    """At a constant truth its risk is σ²/n."""
    return np.full_like(y, y.mean())


def judged(bound, **options):
    options = {"n": [10, 100], "reps": 400} | options
    [record] = simulate("1", mean, bound=bound, jobs=1, **options).bounds
    return record


@pytest.mark.parametrize(
    ("bound", "verdict", "factor"),
    [
        ("2*sigma**2/n", "holds", 2),
        ("σ²/(2n)", "contradicted", 0.5),
        ("30σ²/n²", "contradicted", 0.3),
        ("sigma^2/n", "undecided", 1),
        ("min(C, 1/2) σ²/n", "contradicted", 0.5),
    ],
)
def test_a_bound_is_judged_against_the_exact_risk_of_the_mean(bound, verdict, factor):
    record = judged(bound)
    assert (record.bound, record.verdict, record.constant) == (bound, verdict, None)
    assert record.factor == pytest.approx(factor, rel=0.25)


def test_the_replicates_that_it_asks_for_decide_the_bound():
    def verdict(losses):
        case = Case("", Moments.of(losses).measured(), Measured(1.25), 0)
        return judge(own("1.25", [1], 1, []), "", "", [case])

    rng = np.random.default_rng(0)
    exact = Case("", Measured(1, np.sqrt(2 / 50), 50, np.sqrt(8 / 50)), Measured(1.25), 0)
    needed = judge(own("1.25", [1], 1, []), "", "", [exact]).replicates
    held = [
        np.mean([verdict(rng.chisquare(1, reps)).verdict == "holds" for _ in range(200)])
        for reps in (needed // 4, needed)
    ]
    assert held[0] < 0.5 < 0.8 < held[1]


def test_the_least_constant_comes_with_its_cell_and_its_trend():
    right = judged("C σ²/(3n)")
    assert right.verdict == "holds"
    assert abs(right.constant.mean - 3) < 4 * right.constant.se < 1
    wrong = judged("C σ²/n²")
    assert wrong.verdict == "undecided"
    assert "n = 100. C grows with n" in wrong.evidence
    assert abs(wrong.constant.mean - 100) < 4 * wrong.constant.se < 35


def test_a_second_sigma_exposes_the_wrong_power():
    assert judged("2σ/n", sigma=0.1).verdict == "holds"
    record = judged("2σ/n", sigma=[0.1, 10])
    assert record.verdict == "contradicted"
    assert "σ = 10 " in record.evidence


def test_rounding_contradicts_no_bound():
    result = simulate("x/3 + 7", n=50, sigma=[0, 1e-20], reps=20, bound="9σ²/n", jobs=1)
    assert "contradicted" not in [r.verdict for r in (*result.bounds, *result.known_bounds)]


def test_failed_replicates_leave_a_bound_undecided():
    [record] = simulate("1", lambda x, y: y[99], n=5, reps=4, bound="1", jobs=1).bounds
    assert record.verdict == "undecided"
    assert "IndexError" in record.evidence


def test_one_truth_below_a_lower_bound_contradicts_nothing():
    estimators = {"lse": "lse", "$<i>oracle$": lambda x, y: x * x}
    result = simulate("x**2", estimators, n=100, reps=40, jobs=1, coverage=False)
    lower = {(r.estimator, r.verdict) for r in result.known_bounds if r.side == "lower"}
    assert lower == {("lse", "holds"), ("$<i>oracle$", "undecided")}
    assert all(record.name in result.conclusion for record in result.known_bounds)
    assert "one truth may lie below it" in result.conclusion
    html = page(decode(encode(result)))
    assert "<mfrac>" in html
    assert "$&lt;i&gt;oracle$" in html


@pytest.mark.parametrize(
    ("bound", "cause"),
    [("x/n", "holds 'x'"), ("1/log(n)", "n = 1 "), ("1/(C n)", "grow with C"), ("C + 1/C", "both")],
)
def test_a_bound_that_cannot_be_judged_is_refused_before_any_work(bound, cause):
    with pytest.raises(InputError, match=cause):
        Simulation("x", n=[1, 10], bound=bound)


@pytest.mark.parametrize(
    "text", ["2**3**n", "n**2.5*-1", "n**2e0-1e-3", "n ** 2 ** 2", "np.pi*pi*sigma**2(n-1)", "n^2²"]
)
def test_a_neat_formula_reads_back_the_same(text):
    values = {"n": 1.3, "sigma": 0.7}
    assert len({float(read(t, "", ("n", "sigma")).at(values)) for t in (text, neat(text))}) == 1


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2*3*n", "2·3 n"),
        ("n*(1/2)", "n (1/2)"),
        ("log(n)**2", "(log(n))²"),
        ("n*-2", "n (−2)"),
        ("(n+1)/(n-1)", "(n+1)/(n−1)"),
        ("2e-3**2", "(2×10⁻³)²"),
    ],
)
def test_typesetting_keeps_a_formulas_meaning(text, shown):
    assert plain(f"${as_tex(read(text, '', ('n',)))}$") == shown
