"""The claims of a paper in TeX: one for each link of each formula that its author marked."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs import Checker, Claim, Holds, Outcome, Source
from riskbounds.proofs.language.formulas import Quantity, Unspecified
from riskbounds.proofs.language.tex import documents
from riskbounds.proofs.language.tex.documents import Written
from riskbounds.proofs.language.tex.formula import claimed
from riskbounds.proofs.language.tex.readings import Reading, reading
from riskbounds.proofs.language.tex.tokens import Token, Unreadable
from riskbounds.verify.audit.marked import Marked


def _readings(formula: Written) -> Iterator[tuple[Token, Reading | Unreadable]]:
    """Each link's sign, with what the link says or why that is not known."""
    try:
        if formula.fault:
            raise formula.fault
        links = list(claimed(formula.found, formula.scope))
    except Unreadable as fault:
        yield fault.at, fault
        return
    for link, scope in links:
        try:
            yield link.sign.at, reading(link, scope)
        except Unreadable as fault:
            yield link.sign.at, fault


def _could_be_checked(formula: Written) -> bool:
    """Whether every link can be read, with no term that the reader cannot look into."""
    return all(
        isinstance(found, Reading)
        and found.conclusion.atoms(Quantity) <= found.conclusion.atoms(Unspecified)
        for _, found in _readings(formula)
    )


def _unread(fault: Unreadable) -> Checker:
    reason = _text(f"Not read ({fault.at.place}): {fault.reason}")
    return lambda claim, context: Outcome("open", reason)


def _text(words: str) -> str:
    """Words in which a dollar opens no mathematics."""
    return words.replace("$", r"\$")


def _slug(file: str | Path) -> str:
    return "-".join(re.findall("[a-z0-9]+", Path(file).stem.lower())) or "paper"


def _claims(formulas: list[Written], root: Path) -> Iterator[Claim]:
    uses: Counter[str] = Counter()
    for formula in formulas:
        found = list(_readings(formula))
        for number, (at, read) in enumerate(found, 1):
            file = at.within.file
            name = f"line-{at.line}" if file == str(root) else f"{_slug(file)}-line-{at.line}"
            uses[name] += 1
            yield Marked(
                f"{_slug(root)}/{name}" + f"-{uses[name]}" * (uses[name] > 1),
                f"Link {number} of {len(found)}." if found[1:] else "The marked formula.",
                read.conclusion if isinstance(read, Reading) else None,
                given=read.given if isinstance(read, Reading) else [],
                check=_unread(read) if isinstance(read, Unreadable) else Holds(),
                place=_text(at.place),
                written=formula.source,
                file=file,
                line=at.line,
                free=read.free if isinstance(read, Reading) else [],
            )


def _unmarked(formulas: list[Written]) -> str:
    """A sentence, so that nobody takes the audit for one of the whole paper."""
    if not formulas:
        return "Every display is marked."
    count = "1 display is" if len(formulas) == 1 else f"{len(formulas)} displays are"
    easy = [formula.opening for formula in formulas if _could_be_checked(formula)]
    places = ", ".join(f"{at.within.file}:{at.line}" for at in easy) or "none"
    return f"{count} not marked, and so not checked. Of those, these could be: {places}."


def items_of(path: Path) -> list[Claim | Source]:
    """The paper's claims, and a source whose note says what was left unchecked."""
    formulas, missing = documents.read(path)
    notes = [_unmarked([formula for formula in formulas if not formula.marked])]
    notes += [f"{at.place}: there is no file {name} to input." for at, name in missing]
    claims = list(_claims([formula for formula in formulas if formula.marked], path))
    if not claims:
        notes = notes if formulas else notes[1:]
        remedy = "Put '% riskbounds: check' on the line before one."
        raise InputError(" ".join([f"{path} marks no formula.", remedy, *notes]))
    return [Source(_slug(path), _text(str(path)), _text(" ".join(notes))), *claims]
