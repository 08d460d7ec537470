"""Two checkers for steps that are an induction, or an argument that examples can test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from riskbounds.proofs import Claim, Context, Formula, Outcome, eq
from riskbounds.proofs.decide import decide, refutation
from riskbounds.proofs.formulas import Point, Statement, on_sides, symbols_of
from riskbounds.proofs.holder.worked import value_at
from riskbounds.proofs.intervals import truth_at


@dataclass(frozen=True)
class Satisfies:
    """The printed expression meets conditions that determine it: a recurrence and its start, say.

    `conditions` takes that expression, and gives each condition as a sentence and a relation.
    """

    conditions: Callable[[Formula], Sequence[tuple[str, Formula]]]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        steps = self.conditions(claim.printed)
        outcomes = [decide(Statement(tuple(claim.given), relation)) for _, relation in steps]
        for verdict in ("refuted", "open", "supported"):
            for outcome in outcomes:
                if outcome.verdict == verdict:
                    return replace(outcome, steps=steps)
        return Outcome("proved", f"Each of the {len(steps)} conditions is proved.", steps=steps)


@dataclass(frozen=True)
class Worked:
    """Tries a claim on exact examples, as the `test` of an argument. It can only refute.

    Each example gives every symbol a value. If `equals` is given, the relation tried is that the
    printed expression equals it.
    """

    examples: Callable[[], Sequence[Point]]
    description: str
    equals: Formula = None

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        relation = claim.printed if self.equals is None else eq(claim.printed, self.equals)
        steps = [(f"The examples are {self.description}.", None)]
        examples, held = self.examples(), 0
        for example in examples:
            point = {symbol: example[symbol] for symbol in symbols_of([relation])}
            holds = truth_at([on_sides(relation, partial(value_at, point=point))], {})
            if holds is False:
                return replace(refutation(Statement((), relation), point), steps=steps)
            held += bool(holds)
        return Outcome(
            "open", f"It holds in {held} of {len(examples)} exact examples.", steps=steps
        )
