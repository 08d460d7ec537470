"""Every numbered item of the convex-regression paper is audited."""

import re

import pytest

from riskbounds.proofs.claims import place_of
from riskbounds.verify.audit.collect import select

NUMBERED = [
    *(f"eq-{number}" for number in range(1, 40)),
    *(f"theorem-{n}" for n in (2.1, 2.2, 2.3, 3.1, 3.2, 3.3, 3.4, 4.1, 5.1, 6.1, 6.2)),
    *(f"lemma-{n}" for n in (5.2, 7.1, 7.3, 7.4, 7.5)),
    *(f"remark-{n}" for n in (2.1, 2.2, 2.3, 2.4, 2.5, 3.1, 3.2, 3.3, 3.4)),
]
PAPER = select(["convex"])


def items_at(place, items):
    return [item for item in items if item.id.split("/")[1] == place and item.id[:7] == "convex/"]


@pytest.mark.parametrize("place", NUMBERED)
def test_a_numbered_item_is_a_claim_or_a_definition(place):
    printed = [claim for claim in items_at(place, PAPER.claims) if claim.origin != "added"]
    assert printed or items_at(place, PAPER.definitions)


def test_each_false_statement_has_a_place_of_its_own():
    places = [place_of(claim) for claim in PAPER.claims if claim.consequence]
    assert len(set(places)) == len(places) > 0


def test_no_claim_names_a_numbered_item_that_the_paper_lacks():
    places = {c.id.split("/")[1] for c in PAPER.claims if c.id.startswith("convex/")}
    numbered = {place for place in places if re.match(r"(eq|theorem|lemma|remark)-\d", place)}
    assert numbered <= set(NUMBERED)


@pytest.mark.parametrize("place", ["lemma-7.3", "lemma-7.4", "lemma-7.5", "eq-38", "eq-39"])
def test_an_item_of_the_missing_appendix_is_marked_as_reconstructed(place):
    assert "reconstructed" in {claim.origin for claim in items_at(place, PAPER.claims)}
