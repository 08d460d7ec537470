import pytest

from riskbounds.proofs.deciding.prover import METHODS, Prover
from riskbounds.proofs.language.formulas import Statement, unbound


class Blind(Prover):
    """Sees no points, so that floats cannot cover for a method."""

    def cloud(self, given, formula):
        return {symbol: values[:0] for symbol, values in super().cloud(given, formula).items()}


def alone(statement, blind=(False, True), work=15, methods=METHODS):
    statement = Statement(tuple(map(unbound, statement.given)), unbound(statement.conclusion))
    return any((Blind if b else Prover)(work, methods).settle(statement) for b in blind)


@pytest.fixture
def proved_alone():
    """Whether the prover proves a statement, when no search has gone before it."""
    return alone
