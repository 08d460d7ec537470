"""A claim that was read from TeX, and what its record says beyond any other's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import mpmath
from msgspec.structs import replace

from riskbounds.proofs import Claim, Formula, Outcome
from riskbounds.proofs.deciding.points import BITS, number_at
from riskbounds.proofs.language.formulas import Point, Unspecified
from riskbounds.proofs.language.numbers import ball
from riskbounds.proofs.language.typesetting import tex
from riskbounds.verify.records import ClaimRecord


@dataclass(frozen=True, eq=False, kw_only=True)
class Marked(Claim):
    """One link of a formula. `free` spells the symbols that no hypothesis speaks of."""

    written: str
    file: str | None = None
    line: int | None = None
    free: Sequence[str] = ()

    def located(self, record: ClaimRecord, outcome: Outcome) -> ClaimRecord:
        symbols = self.statement.symbols if self.printed is not None else []
        has_constant = any(isinstance(symbol, Unspecified) for symbol in symbols)
        finding, evidence = f": {outcome.evidence}", outcome.evidence
        if outcome.verdict == "proved" and self.file and not has_constant:
            finding = ""
        if (witness := outcome.witness) is not None:
            if self.printed.is_Relational and witness.keys() >= self.printed.free_symbols:
                always = ", and so for every value of the constant" * has_constant
                finding = f": {_breach(self.printed, witness)}{always}"
            where = ", ".join(_equation(*pair) for pair in witness.items())
            finding = f" at {where}{finding}" if where else finding
        if outcome.verdict == "refuted" and self.free and self.file:
            names = ", ".join(f"${name}$" for name in self.free)
            finding += f" (no hypothesis on {names})"
            evidence += f" No hypothesis speaks of {names}, so any real value was allowed."
        given = [rf"{tex(symbol)} \in \mathbb{{Z}}" for symbol in symbols if symbol.is_integer]
        return replace(
            record,
            printed=record.printed and tex(self.shown.conclusion, in_order=True),
            given=given + [tex(hypothesis, in_order=True) for hypothesis in self.shown.given],
            evidence=evidence,
            written=self.written,
            file=self.file,
            line=self.line,
            finding=finding,
        )


def _breach(relation: Formula, witness: Point) -> str:
    """'0.5 > 0', with as many digits as tell the sides apart."""
    sides = [ball(number_at(side, witness)).mid().man_exp() for side in relation.args]
    with mpmath.workprec(BITS):
        values = [mpmath.ldexp(int(mantissa), int(exponent)) for mantissa, exponent in sides]
    digits = next((d for d in range(5, 50) if len({mpmath.nstr(v, d) for v in values}) > 1), 0)
    left, right = (re.sub(r"\.0(?!\d)", "", mpmath.nstr(v, max(digits + 1, 6))) for v in values)
    if digits:
        return f"{left} {'<' if values[0] < values[1] else '>'} {right}"
    return f"both sides are {left}, to 50 digits"


def _equation(symbol: Formula, value: Formula) -> str:
    name = tex(symbol)
    return f"{name if name.isalpha() else f'${name}$'} = {str(value).replace('**', '^')}"
