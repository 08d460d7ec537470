import pytest

from riskbounds.reports.graph import BOX_WIDTH, COLUMNS, STEP_X, graphs


def test_every_claim_has_a_place_of_its_own_above_what_it_uses(large_audit):
    drawings = graphs(large_audit.claims)
    places = {n.claim.id: (i, n.y, n.x) for i, graph in enumerate(drawings) for n in graph.nodes}
    assert len(set(places.values())) == len(large_audit.claims)
    for claim in large_audit.claims:
        for used in claim.uses:
            assert places[used][0] == places[claim.id][0]
            assert places[used][1] > places[claim.id][1]
    for graph in drawings:
        assert max(node.x for node in graph.nodes) + BOX_WIDTH < graph.width <= COLUMNS * STEP_X + 2


def test_only_implied_links_are_left_out(claim):
    claims = [
        claim("p/a", uses=["p/b", "p/c"], repair="p/d"),
        claim("p/b", uses=["p/c"]),
        claim("p/c"),
        claim("p/d"),
        claim("p/e", supports=["p/a"]),
    ]
    (graph,) = graphs(claims)
    links = {(edge.upper[-1], edge.lower[-1], edge.repair) for edge in graph.edges}
    assert links == {("a", "b", False), ("b", "c", False), ("a", "d", True), ("a", "e", False)}


def test_a_circle_in_a_damaged_result_is_an_error(claim):
    with pytest.raises(ValueError, match="rests on itself"):
        graphs([claim("p/a", uses=["p/b"]), claim("p/b", uses=["p/a"])])
