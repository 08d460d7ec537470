"""The audit's report by theorem."""

import re
from pathlib import Path

import pytest

from riskbounds.reports.findings import Findings
from riskbounds.reports.links import Links
from riskbounds.reports.page import page
from riskbounds.verify.records import AuditResult, decode


@pytest.fixture
def paper(claim):
    def made(name, verdict="derived", *uses, **fields):
        fields = {"own_verdict": "proved" if verdict == "derived" else verdict} | fields
        fields["place"] = "Theorem 1"
        return claim(f"p/{name}", verdict, uses=[f"p/{used}" for used in uses], **fields)

    claims = [
        made("theorem-10", "derived", "theorem-1/step", "lemma-2", assumes=["Combine them."]),
        made("theorem-1", "refuted", "eq-4", repair="p/theorem-1/repair"),
        made("theorem-1/repair", "derived", "theorem-1/step", origin="added"),
        made("theorem-1/step", "derived", "eq-3", own_verdict="derived"),
        made("theorem-1/better", "proved", origin="added"),
        made("theorem-1/growth", "supported", supports=["p/theorem-1/step"]),
        made("lemma-2", "derived", "eq-5", "theorem-10", assumes=["By symmetry."]),
        made("eq-3", "refuted", "eq-4", repair="p/eq-3/repair", assumes=["Wrong."]),
        made("eq-3/repair", "derived", assumes=["Induct."]),
        made("eq-4", "derived", assumes=["Needed only by refuted claims."]),
        made("eq-5", "cited"),
    ]
    return AuditResult(title="", conclusion="", claims=claims)


def ids(claims):
    return [claim.id.removeprefix("p/") for claim in claims]


def test_a_theorem_gathers_its_prose_at_every_depth_and_through_corrections(paper):
    [units] = Findings(paper).theorems.values()
    assert ids(u.claim for u in units) == ["theorem-1", "theorem-1/repair", "lemma-2", "theorem-10"]
    assert not units[0].steps
    last = units[-1]
    arguments = ["Combine them.", "The argument is not given.", "By symmetry.", "Induct."]
    assert [text for _, text in last.prose] == arguments
    assert (ids(last.cited), ids(last.tests)) == (["eq-5"], ["theorem-1/growth"])
    assert ids(last.checked) == ["lemma-2", "eq-3/repair"]
    assert (ids(last.through), last.inherited) == (["lemma-2"], {"p/lemma-2", "p/eq-5"})


def test_no_step_test_or_correction_is_headed_as_its_theorem(paper):
    titles = Findings(paper).titles
    assert [titles[f"p/theorem-1{part}"] for part in ("", "/repair", "/step", "/better")] == [
        "Theorem 1",
        "Theorem 1, corrected",
        "Step for Theorem 1",
        "Addition to Theorem 1",
    ]
    assert titles["p/theorem-1/growth"] == "Test of Theorem 1"


def test_a_name_is_a_link_only_if_its_source_has_that_claim(paper):
    text = "By p/eq-3/repair. See (4), Lemma 2, Lemma 2.1, (9), O(4), $(4)$ and <p/eq-5>."
    targets = ["p/eq-3/repair", "p/eq-4", "p/lemma-2", "p/eq-5"]
    assert re.findall('href="#(.*?)"', Links(paper)(text, "p/eq-1")) == targets
    assert Links(paper)("See (4) and Lemma 2.", "other/eq-1") == "See (4) and Lemma 2."


def test_an_audit_of_the_first_format_shows_each_claim_once():
    result = decode((Path(__file__).parents[1] / "saved" / "audit.json").read_bytes())
    cards = re.findall(r'<details class="claim .*?id="(.*?)"', page(result))
    assert sorted(cards) == sorted(claim.id for claim in result.claims)
