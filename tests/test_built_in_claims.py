"""Every built-in claim, checked once in this process, then spoiled; every witness replayed.

An equality is spoiled here. Any other claim with a printed formula needs an entry in a file of
`proofs/false_variants/`: the fields that turn it into a nearby false claim.
"""

import pkgutil
import runpy
from dataclasses import replace
from decimal import Decimal
from importlib import import_module
from pathlib import Path

import mpmath
import pytest
import sympy

from riskbounds.proofs import Claim, Context, Equals, Minimises, Solves, sources
from riskbounds.reports.errata import findings_markdown
from riskbounds.verify import records, studies
from riskbounds.verify.audit.collect import select
from riskbounds.verify.audit.run import conclude, record

CLAIMS = {claim.id: claim for claim in select().claims}
VARIANTS = {
    name: fields
    for path in sorted(Path(__file__).parent.glob("proofs/false_variants/*.py"))
    for name, fields in runpy.run_path(str(path))["VARIANTS"].items()
}


def spoiled(claim):
    if claim.id in VARIANTS:
        return replace(claim, **VARIANTS[claim.id])
    printed = claim.printed
    if isinstance(printed, Decimal):
        return replace(claim, printed=printed + Decimal(1).scaleb(printed.as_tuple().exponent))
    if not isinstance(claim.check, Equals | Solves | Minimises) and not printed.is_Equality:
        pytest.fail(f"{claim.id} is no equality, so it needs a false variant")
    value = printed.rhs if printed.is_Relational else printed
    value = value * sympy.Rational(1001, 1000) if value != 0 else sympy.Rational(1, 1000)
    if printed.is_Relational:
        value = printed.func(printed.lhs, value, evaluate=False)
    return replace(claim, printed=value)


def true_at(statement, point):
    """Plain 80-digit arithmetic, which shares nothing with the checkers' balls."""
    if not statement.is_Relational:
        parts = [true_at(part, point) for part in statement.args]
        return bool(statement.func(*parts) if parts else statement)
    with mpmath.workdps(80):
        lhs, rhs = (mpmath.mpf(side.subs(point).doit().evalf(80)) for side in statement.args)
        tie = mpmath.almosteq(lhs, rhs, 1e-70, 1e-70)
        return bool(statement.func(0 if tie else int(mpmath.sign(lhs - rhs)), 0))


@pytest.mark.parametrize("name", [name for name, c in CLAIMS.items() if c.printed is not None])
def test_a_spoiled_formula_is_refuted(name, outcome_of):
    if outcome_of(CLAIMS[name]).verdict == "refuted":
        pytest.skip("it is false already")
    claim = spoiled(CLAIMS[name])
    assert claim.check(claim, Context()).verdict == "refuted"


def test_every_false_variant_belongs_to_a_claim():
    assert set(VARIANTS) <= set(CLAIMS)


@pytest.mark.parametrize("source", sorted({name.split("/")[0] for name in CLAIMS}))
def test_every_saved_witness_breaks_its_statement(source, outcome_of):
    claims = [record(c, outcome_of(c)) for name, c in CLAIMS.items() if name.startswith(source)]
    saved = records.encode(records.AuditResult(title="", conclusion="", claims=claims))
    for claim in records.decode(saved).claims:
        if claim.witness is None:
            continue
        given, conclusion = outcome_of(CLAIMS[claim.id]).broken
        symbols = set().union(*(part.free_symbols for part in (*given, conclusion)))
        point = {s: sympy.sympify(claim.witness[str(s)]) for s in symbols}
        for symbol, value in point.items():
            for fact in ("is_positive", "is_nonnegative", "is_integer"):
                assert getattr(value, fact) or not getattr(symbol, fact), claim.id
        assert all(true_at(hypothesis, point) for hypothesis in given), claim.id
        assert not true_at(conclusion, point), claim.id


def test_the_findings_page_is_that_of_todays_audit(outcome_of):
    result = conclude(select(), {name: record(c, outcome_of(c)) for name, c in CLAIMS.items()})
    page = Path(__file__).parents[1] / "docs" / "audits" / "findings.md"
    assert page.read_text() == findings_markdown(result), "Run `make findings`."


def test_no_module_of_a_source_holds_a_claim_that_its_list_misses():
    for layer in (sources, studies):
        for module in pkgutil.walk_packages(layer.__path__, f"{layer.__name__}."):
            held = vars(import_module(module.name)).values()
            assert {item.id for item in held if isinstance(item, Claim)} <= set(CLAIMS)
