"""An audit arranged for reading: its errata by consequence, its constants, its claims by source."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from riskbounds.reports.theorems import theorems, titles
from riskbounds.verify.records import (
    AuditResult,
    ClaimRecord,
    Exhibit,
    SourceRecord,
    Table,
    Verdict,
)


class Mark(NamedTuple):
    symbol: str
    meaning: str


VERDICTS: dict[Verdict, Mark] = {
    "proved": Mark("✓", "Checked by machine over the whole stated range."),
    "derived": Mark("⇒", "Every computation is proved; it also rests on cited results or prose."),
    "supported": Mark("≈", "Numerical evidence only."),
    "refuted": Mark("✗", "A witness, a proof or a simulation contradicts it."),
    "cited": Mark("§", "Taken from the literature."),
    "open": Mark("?", "The checks could not decide."),
}
ORIGINS = {
    "reconstructed": "Reconstructed: the text at hand lacks this statement, so its wording is "
    "the audit's and may differ from the authors'.",
    "implicit": "The source does not print this. Its proof needs it.",
    "added": "Added by the audit; the source does not state it.",
}
UNCHECKED = (
    "Nothing checks the prose arguments, or that a claim is transcribed faithfully from its "
    "source. For the built-in sources, both are model-written."
)
_HEADINGS = {"printed": "Printed", "reconstructed": "Reconstructed", "implicit": "The proof needs"}
_GROUPS = {
    "theorem": "A theorem's statement must change",
    "proof": "Gaps in proofs",
    "slip": "Slips that change nothing",
    None: "Refuted, with the effect not assessed",
    "added": "The audit's own statements that failed",
}
GREEK = (
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa"),
    *("lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi"),
    *("omega", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi"),
    "Omega",
)


class Erratum(NamedTuple):
    """A refuted claim. `needs` holds the hypotheses (TeX) that only its repair has."""

    claim: ClaimRecord
    repair: ClaimRecord | None
    needs: list[str]


class Group(NamedTuple):
    kind: str | None
    title: str
    errata: list[Erratum]


class Findings:
    """Every view of an audit draws on this, so that they agree."""

    def __init__(self, result: AuditResult) -> None:
        self.claims = {claim.id: claim for claim in result.claims}
        found = Counter(claim.verdict for claim in result.claims)
        self.counts = {verdict: found[verdict] for verdict in VERDICTS}

        known = {source.prefix: source for source in result.sources}
        members: dict[SourceRecord, list[ClaimRecord]] = {source: [] for source in known.values()}
        for claim in result.claims:
            prefix = claim.id.partition("/")[0]
            source = known.get(prefix, SourceRecord(prefix, prefix))
            members.setdefault(source, []).append(claim)
        self.sources = {source: claims for source, claims in members.items() if claims}
        self.titles = titles(self.claims)
        by_source = {s: theorems(claims, self.claims) for s, claims in self.sources.items()}
        self.theorems = {source: units for source, units in by_source.items() if units}
        main = {unit.claim.id for units in by_source.values() for unit in units}
        rest = {s: [c for c in claims if c.id not in main] for s, claims in self.sources.items()}
        self.others = {source: claims for source, claims in rest.items() if claims}
        self.caveats = [UNCHECKED] * any(claim.written is None for claim in result.claims)

        errata = [self._erratum(claim) for claim in result.claims if claim.verdict == "refuted"]
        groups = (
            Group(kind, title, [erratum for erratum in errata if _kind(erratum.claim) == kind])
            for kind, title in _GROUPS.items()
        )
        self.errata = [group for group in groups if group.errata]

        tables = [e for claim in result.claims for e in claim.exhibits if _is_headline(e)]
        self.constants = _merged([table for table in tables if isinstance(table, Table)])

    def headlines(self) -> dict[str, list[ClaimRecord]]:
        """The claims that change a theorem, under the sentence that says how."""
        headlines: dict[str, list[ClaimRecord]] = {}
        for claim in self.claims.values():
            if claim.verdict == "refuted" and _kind(claim) == "theorem":
                headlines.setdefault(claim.effect or claim.text, []).append(claim)
        return headlines

    def links_to(self, claim: ClaimRecord) -> dict[str, list[str]]:
        """The ids of the claims related to `claim`, under words for the relation."""
        others = self.claims.values()
        links = {
            "Corrected by": [claim.repair] if claim.repair else [],
            "Corrects": [other.id for other in others if other.repair == claim.id],
            "Rests on": claim.uses,
            "Used by": [other.id for other in others if claim.id in other.uses],
            "Tests": claim.supports,
            "Tested by": [other.id for other in others if claim.id in other.supports],
        }
        return {relation: ids for relation, ids in links.items() if ids}

    def exhibits_of(self, claim: ClaimRecord) -> list[Exhibit]:
        """A claim's exhibits, less the constants, which stand at the front."""
        return [exhibit for exhibit in claim.exhibits if not _is_headline(exhibit)]

    def _erratum(self, claim: ClaimRecord) -> Erratum:
        repair = self.claims.get(claim.repair or "")
        needs = [given for given in repair.given if given not in claim.given] if repair else []
        return Erratum(claim, repair, needs)


def heading(claim: ClaimRecord) -> str:
    """The words above a claim's formula, which say whose it is."""
    return "As read" if claim.written else _HEADINGS.get(claim.origin, "Stated")


def witness(claim: ClaimRecord) -> str:
    """The witness as prose, with `$...$` round the symbols' names."""
    values = (claim.witness or {}).items()
    return ", ".join(f"{_symbol(name)}\u00a0=\u00a0{_value(value)}" for name, value in values)


def _symbol(name: str) -> str:
    found = re.fullmatch(r"([A-Za-z]+)_?(\d+|(?<=_)[A-Za-z0-9]+)?", name)
    if not found:
        return f"${name}$" if re.search(r"[\\{^(]", name) else name
    base, index = (
        f"\\{part}" if part in GREEK else rf"\mathrm{{{part}}}" if len(part) > 1 else part
        for part in found.groups("")
    )
    return f"${base}_{{{index}}}$" if index else f"${base}$"


def _value(value: str) -> str:
    return value.replace("**", "^").replace("*", "·").replace("sqrt", "√").replace("-", "−")


def _kind(claim: ClaimRecord) -> str | None:
    if claim.origin == "added":
        return "added"
    return claim.consequence if claim.consequence in _GROUPS else None


def _is_headline(exhibit: Exhibit) -> bool:
    return isinstance(exhibit, Table) and exhibit.headline


def _merged(tables: list[Table]) -> list[Table]:
    """One table for each set of headings, with the rows and captions of all that share it."""
    alike: dict[tuple[str, ...], list[Table]] = {}
    for table in tables:
        alike.setdefault(tuple(table.columns), []).append(table)
    return [
        replace(
            group[0],
            rows=[row for table in group for row in table.rows],
            caption=" ".join(dict.fromkeys(table.caption for table in group if table.caption)),
        )
        for group in alike.values()
    ]
