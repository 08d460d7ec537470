"""The audit of one formula in TeX, with a claim for each link of its chain."""

from collections.abc import Sequence

from msgspec.structs import replace

from riskbounds.proofs import Context, Holds
from riskbounds.proofs.language.tex.formula import claimed, typed
from riskbounds.proofs.language.tex.hypotheses import Scope
from riskbounds.proofs.language.tex.layout import spelled
from riskbounds.proofs.language.tex.readings import reading
from riskbounds.proofs.language.tex.tokens import Unreadable
from riskbounds.proofs.verdicts import Graph
from riskbounds.verify.audit.collect import Selection
from riskbounds.verify.audit.marked import Marked
from riskbounds.verify.audit.run import SECONDS, checked, conclude
from riskbounds.verify.records import AuditResult


def claims_of(formula: str, given: Sequence[str] = (), let: Sequence[str] = ()) -> list[Marked]:
    """Raises InputError on anything that is ambiguous or cannot be read."""
    scope = Scope()
    try:
        for command, sources in ("let", let), ("given", given):
            for source in sources:
                scope = scope.after(command, typed(source))
        found = [(link, reading(link, inner)) for link, inner in claimed(typed(formula), scope)]
    except Unreadable as fault:
        raise fault.quoted() from None
    return [
        Marked(
            f"check/link-{number}",
            f"Link {number} of {len(found)}." if found[1:] else "The formula.",
            read.conclusion,
            given=read.given,
            check=Holds(),
            written=spelled(*link.row) if found[1:] else formula,
            free=read.free,
        )
        for number, (link, read) in enumerate(found, 1)
    ]


def check(formula: str, given: Sequence[str] = (), let: Sequence[str] = ()) -> AuditResult:
    """Decide the formula in this process, which is quicker than starting a worker."""
    claims = claims_of(formula, given, let)
    selection = Selection(["one formula"], Graph(claims), [*claims], [], [], {})
    own = {claim.id: checked(claim, Context(), SECONDS["symbolic"]) for claim in claims}
    options = {"formula": formula, "given": list(given), "let": list(let)}
    return replace(conclude(selection, own), options=options)
