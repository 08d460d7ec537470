import pytest

from riskbounds.proofs import Claim, Follows, Holds, Outcome, positive
from riskbounds.proofs.verdicts import Graph


def claim(name, **fields):
    for link in ("uses", "supports"):
        fields[link] = [f"t/{other}" for other in fields.get(link, "")]
    for link in {"repair", "negation"} & set(fields):
        fields[link] = f"t/{fields[link]}"
    return Claim(f"t/{name}", "A claim.", **{"check": Follows()} | fields)


def settle(**claims):
    """Each keyword is a claim: its own verdict, or that and its fields."""
    pairs = {k: (v, {}) if isinstance(v, str) else v for k, v in claims.items()}
    graph = Graph(claim(name, **fields) for name, (_, fields) in pairs.items())
    final = graph.settle({f"t/{name}": Outcome(own, "") for name, (own, _) in pairs.items()})
    return final["t/a"]


@pytest.mark.parametrize(
    ("premise", "verdict"),
    [
        ("proved", "proved"),
        ("cited", "derived"),
        ("supported", "supported"),
        ("open", "open"),
        ("refuted", "open"),
    ],
)
def test_a_proof_is_no_stronger_than_its_weakest_premise(premise, verdict):
    assert settle(a=("proved", {"uses": "bc"}), b="proved", c=premise).verdict == verdict


def test_weakness_passes_along_a_chain():
    final = settle(a=("proved", {"uses": "b"}), b=("proved", {"uses": "c"}), c="cited")
    assert final.verdict == "derived"


def test_a_prose_premise_caps_a_proof_at_derived():
    assert settle(a=("proved", {"assumes": ["Prose."]})).verdict == "derived"


def test_an_argument_is_derived_only_if_a_computation_stands_behind_it():
    assert settle(a="derived").verdict == "open"
    assert settle(a=("derived", {"uses": "b"}), b="cited").verdict == "open"
    assert settle(a=("derived", {"uses": "bc"}), b="cited", c="proved").verdict == "derived"


@pytest.mark.parametrize("repair", ["proved", "supported", "open"])
def test_what_uses_a_refuted_claim_rests_on_its_repair(repair):
    final = settle(a=("proved", {"uses": "b"}), b=("refuted", {"repair": "c"}), c=repair)
    assert (final.verdict, "rests on t/c" in final.evidence) == (repair, True)


def test_a_refuted_repair_gives_way_to_its_own():
    b, c = ("refuted", {"repair": "c"}), ("refuted", {"repair": "d"})
    assert settle(a=("proved", {"uses": "b"}), b=b, c=c, d="proved").verdict == "proved"


def test_a_repair_does_not_stand_in_for_a_claim_that_holds():
    final = settle(a=("proved", {"uses": "b"}), b=("supported", {"repair": "c"}), c="proved")
    assert final.verdict == "supported"


def test_no_repair_saves_a_machine_proof_that_drew_on_the_false_statement():
    false = claim("b", printed=positive("x") > 1, repair="c")
    graph = Graph([claim("a", check=Holds(using=[false.at()])), false, claim("c")])
    own = {"t/a": "proved", "t/b": "refuted", "t/c": "proved"}
    assert graph.settle({k: Outcome(v, "") for k, v in own.items()})["t/a"].verdict == "open"


@pytest.mark.parametrize("own", ["supported", "cited", "open", "refuted"])
def test_a_refuted_premise_leaves_a_claim_with_what_its_own_check_gives(own):
    assert settle(a=(own, {"uses": "b"}), b="refuted").verdict == own


@pytest.mark.parametrize(
    ("negation", "verdict"),
    [("proved", "refuted"), ("supported", "open"), ("cited", "open"), ("refuted", "open")],
)
def test_only_a_proved_or_derived_negation_refutes(negation, verdict):
    assert settle(a=("open", {"negation": "b"}), b=negation).verdict == verdict


def test_a_negation_counts_only_as_far_as_its_premises_do():
    a, b = ("open", {"negation": "b"}), ("proved", {"uses": "c"})
    assert settle(a=a, b=b, c="cited").verdict == "refuted"
    assert settle(a=a, b=b, c="supported").verdict == "open"


def test_a_proof_of_both_a_claim_and_its_negation_is_open():
    final = settle(a=("proved", {"negation": "b"}), b="proved")
    assert (final.verdict, "misstated" in final.evidence) == ("open", True)


@pytest.mark.parametrize(
    ("own", "verdict"),
    [("open", "supported"), ("proved", "proved"), ("cited", "cited"), ("refuted", "refuted")],
)
def test_a_finite_statement_lends_support_and_no_more(own, verdict):
    assert settle(a=own, b=("proved", {"supports": "a"})).verdict == verdict


@pytest.mark.parametrize("doubt", ["refuted", "open"])
def test_a_failed_finite_statement_withholds_support_and_refutes_nothing(doubt):
    final = settle(a="open", b=("supported", {"supports": "a"}), c=(doubt, {"supports": "a"}))
    assert (final.verdict, "withheld by t/c" in final.evidence) == ("open", True)


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ([claim("a"), claim("a")], "2 claims have the id 't/a'"),
        ([claim("a", uses="b")], "t/a depends on 't/b'"),
        ([claim("a", repair="b")], "t/a depends on 't/b'"),
        ([claim("a", supports="b")], "t/a depends on 't/b'"),
        ([claim("a", uses="b"), claim("b", uses="a")], "cycle: t/. -> t/. -> t/."),
    ],
)
def test_a_broken_graph_is_refused_by_name(claims, message):
    with pytest.raises(ValueError, match=message):
        Graph(claims)


def test_a_claim_needs_its_premises_repairs_and_supporters_and_nothing_else():
    claims = [claim("a", uses="b"), claim("b", repair="c"), claim("c"), claim("d", supports="a")]
    assert Graph([*claims, claim("e", uses="a")]).needed_for(["t/a"]) == claims
