"""An audit by theorem: what each claim is to its theorem, and all that a theorem rests on."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from riskbounds.verify.records import ClaimRecord

_THEOREM_ID = re.compile(r"[^/]+/(theorem|lemma|proposition|corollary)(-[^/]*)?")
_NUMBERED = re.compile(r"(Theorem|Lemma|Proposition|Corollary)\s*\S*|(Remark|Equation) \S+")

Claims = Mapping[str, ClaimRecord]


class Theorem(NamedTuple):
    """A claim with everything that its proof rests on, at any depth.

    Attributes:
        steps: Those claims, nearest first. A refuted one is followed into its correction.
        inherited: The ids of the steps that it reaches only through another theorem.
        through: Those other theorems.
        tests: The claims that test it or a step by simulation.
    """

    claim: ClaimRecord
    steps: list[ClaimRecord]
    inherited: set[str]
    through: list[ClaimRecord]
    tests: list[ClaimRecord]

    @property
    def prose(self) -> list[tuple[ClaimRecord, str]]:
        """Each argument that no machine checked, with the claim that makes it."""
        standing = (c for c in (self.claim, *self.steps) if c.verdict != "refuted")
        return [(claim, text) for claim in standing for text in _arguments(claim)]

    @property
    def cited(self) -> list[ClaimRecord]:
        return [step for step in self.steps if step.verdict == "cited"]

    @property
    def refuted(self) -> list[ClaimRecord]:
        return [step for step in self.steps if step.verdict == "refuted"]

    @property
    def checked(self) -> list[ClaimRecord]:
        """The steps whose own computation a machine proved, whatever their premises are."""
        return [step for step in self.steps if "proved" in (step.verdict, step.own_verdict)]

    @property
    def others(self) -> list[ClaimRecord]:
        listed = {step.id for step in (*self.cited, *self.refuted, *self.checked)}
        return [step for step in self.steps if step.id not in listed]


def _arguments(claim: ClaimRecord) -> list[str]:
    return claim.assumes or ["The argument is not given."] * (claim.own_verdict == "derived")


def _beneath(claim: ClaimRecord, claims: Claims, stops: Iterable[str] = ()) -> list[ClaimRecord]:
    """What its proof rests on, without going beneath the `stops`."""
    found, stops = {claim.id: claim}, set(stops) - {claim.id}
    queue = [claim] * (claim.verdict != "refuted")
    for step in queue:
        names = [step.repair or ""] if step.verdict == "refuted" else step.uses
        for name in () if step.id in stops else names:
            if name in claims and name not in found:
                found[name] = claims[name]
                queue.append(claims[name])
    return [*found.values()][1:]


def theorems(members: list[ClaimRecord], claims: Claims) -> list[Theorem]:
    """The theorems among one source's claims, each refuted one followed by its correction.

    Where no id names a theorem, they are the main claims that have premises and are none.
    """
    main = [claim for claim in members if _THEOREM_ID.fullmatch(claim.id)]
    main.sort(key=lambda c: [int(number) for number in re.findall(r"\d{1,9}", c.id)] or [10**9])
    if not main:
        used = {name for claim in claims.values() for name in (*claim.uses, claim.repair)}
        main = [c for c in members if c.id.count("/") == 1 and c.uses and c.id not in used]
    ids = {claim.id for claim in members}
    names = [
        n for c in main for n in (c.id, c.repair if c.verdict == "refuted" else "") if n in ids
    ]
    found = []
    for claim in (claims[name] for name in dict.fromkeys(names) if name):
        steps = _beneath(claim, claims)
        near = _beneath(claim, claims, stops=filter(None, names))
        through = [step for step in near if step.id in names and step.verdict != "refuted"]
        own = {step.id for step in near} - {step.id for step in through}
        everything = {step.id for step in steps}
        tests = [c for c in claims.values() if {claim.id, *everything} & set(c.supports)]
        found.append(Theorem(claim, steps, everything - own, through, tests))
    return found


def titles(claims: Claims) -> dict[str, str]:
    """Each claim's heading. A step, a test or a correction does not pass for its theorem."""
    corrected = {c.repair: c for c in reversed([*claims.values()]) if c.verdict == "refuted"}
    used = {name for claim in claims.values() for name in claim.uses}
    found = {}
    for name, claim in claims.items():
        whole = claims.get("/".join(name.split("/")[:2]), claim)
        numbered = _NUMBERED.fullmatch(claim.place)
        shares_its_place = whole is not claim and whole.place == claim.place
        if name in corrected:
            found[name] = f"{corrected[name].place}, corrected"
        elif name.count("/") < 2 or not (numbered or shares_its_place):
            found[name] = claim.place
        elif claim.supports:
            found[name] = f"Test of {claim.place}"
        elif claim.origin == "added" and name not in used:
            found[name] = f"Addition to {claim.place}"
        else:
            is_step = claim.origin == "added" or (numbered and numbered[1])
            found[name] = f"{'Step for' if is_step else 'Part of'} {claim.place}"
    return found
