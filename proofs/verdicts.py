"""How claims depend on each other, and how a claim's verdict follows from its premises'."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.claims import Claim, Outcome, Verdict, id_of

STRENGTH: tuple[Verdict, ...] = ("open", "supported", "derived", "proved")


class Graph:
    """A set of claims. Raises InputError on a duplicate id, an unknown dependency or a cycle."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        claims = list(claims)
        for name, copies in Counter(claim.id for claim in claims).items():
            if copies > 1:
                raise InputError(f"{copies} claims have the id {name!r}. Give each its own.")
        self.claims = {claim.id: claim for claim in claims}
        self.supporters: dict[str, list[str]] = {name: [] for name in self.claims}
        links = {
            claim.id: claim.premises + [id_of(c) for c in (claim.repair, claim.negation) if c]
            for claim in claims
        }
        for claim in claims:
            for name in (*links[claim.id], *map(id_of, claim.supports)):
                if name not in self.claims:
                    raise InputError(f"{claim.id} depends on {name!r}, but no claim has that id.")
            for theorem in claim.supports:
                self.supporters[id_of(theorem)].append(claim.id)
        self.needs = {name: links[name] + self.supporters[name] for name in links}
        try:
            self.order = list(TopologicalSorter(self.needs).static_order())
        except CycleError as error:
            cycle = " -> ".join(reversed(error.args[1]))
            raise InputError(f"claims depend on each other in a cycle: {cycle}.") from None

    def needed_for(self, names: Iterable[str]) -> list[Claim]:
        """The named claims and all that their verdicts depend on, in their original order."""
        needed = set(names)
        for name in reversed(self.order):
            if name in needed:
                needed.update(self.needs[name])
        return [claim for name, claim in self.claims.items() if name in needed]

    def settle(self, own: Mapping[str, Outcome]) -> dict[str, Outcome]:
        """The final outcome of each checked claim, from the outcome of its own check."""
        final: dict[str, Outcome] = {}
        for name in self.order:
            if name in own:
                final[name] = self._settle(self.claims[name], own[name], final)
        return final

    def _settle(self, claim: Claim, outcome: Outcome, final: Mapping[str, Outcome]) -> Outcome:
        if outcome.verdict in ("proved", "derived"):
            outcome = self._capped(claim, outcome, final)
        if claim.negation and outcome.verdict != "refuted":
            negation = id_of(claim.negation)
            if final[negation].verdict in ("proved", "derived"):
                evidence = f"Its negation, {negation}, is {final[negation].verdict}."
                if outcome.verdict == "proved":
                    return _add(outcome, "open", f"{evidence} One of the two is misstated.")
                return replace(outcome, verdict="refuted", evidence=evidence)
        supporters = self.supporters[claim.id]
        if not supporters or outcome.verdict in ("refuted", "cited"):
            return outcome
        doubtful = [name for name in supporters if final[name].verdict in ("refuted", "open")]
        if doubtful:
            return _add(outcome, outcome.verdict, f"Support is withheld by {', '.join(doubtful)}.")
        verdict = "supported" if outcome.verdict == "open" else outcome.verdict
        return _add(outcome, verdict, f"It has numerical support from {', '.join(supporters)}.")

    def _capped(self, claim: Claim, outcome: Outcome, final: Mapping[str, Outcome]) -> Outcome:
        """A proof is no stronger than its weakest premise."""
        premises: dict[str, Verdict] = {}
        # A machine proof drew on these very statements, so no repair can stand in for them.
        literal = set(map(id_of, claim.drawn_on))
        for name in claim.premises:
            standing = name
            while name not in literal and final[standing].verdict == "refuted":
                if not (repair := self.claims[standing].repair):
                    break
                standing = id_of(repair)
            if standing != name:
                outcome = _add(outcome, outcome.verdict, f"For {name} it rests on {standing}.")
            premises[standing] = final[standing].verdict
        if outcome.verdict == "derived" and set(premises.values()) <= {"cited"}:
            return _add(outcome, "open", "No computation stands behind that argument.")
        as_premise: dict[Verdict, Verdict] = {"cited": "derived", "refuted": "open"}
        caps = {name: as_premise.get(verdict, verdict) for name, verdict in premises.items()}
        own: Verdict = "derived" if claim.assumes else outcome.verdict
        verdict = min([own, *caps.values()], key=STRENGTH.index)
        weak = [f"{name} is {premises[name]}" for name in caps if caps[name] in STRENGTH[:2]]
        return _add(outcome, verdict, f"But {', and '.join(weak)}." if weak else "")


def _add(outcome: Outcome, verdict: Verdict, sentence: str) -> Outcome:
    return replace(outcome, verdict=verdict, evidence=f"{outcome.evidence} {sentence}".strip())
