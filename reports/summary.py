"""The terminal summary of any result: its conclusion, its notes and its headline tables."""

from collections import defaultdict
from collections.abc import Callable
from typing import TextIO

import rich.table
from msgspec.structs import replace
from rich import box
from rich.console import Console
from rich.text import Text

from riskbounds.reports import linter
from riskbounds.reports.cells import numeric_columns, table_text
from riskbounds.reports.text import one_line
from riskbounds.verify.records import AuditResult, Result, SimulateResult, Table

MAX_CLAIMS_LISTED = 12


def summary(result: Result, file: TextIO) -> None:
    """Write the summary to `file`. Users' text is never read as markup, and TeX is spelled out."""
    console = Console(file=file)
    spell: Callable[[str], str] = str
    if isinstance(result, AuditResult):
        from riskbounds.reports.maths import plain as spell

    def text(words: str, style: str = "") -> Text:
        shown = one_line(spell(words)).encode(console.encoding, "backslashreplace")
        return Text(shown.decode(console.encoding), style=style)

    console.print(text(result.title, "bold"), soft_wrap=True)
    for line in linter.lines(result) if isinstance(result, AuditResult) else ():
        console.print(text(line), soft_wrap=True)
    in_lines = isinstance(result, SimulateResult)
    for paragraph in (*result.conclusion.split("\n", -1 if in_lines else 0), *result.notes):
        console.print(text(paragraph), soft_wrap=True)
    tables = [table for table in result.exhibits if isinstance(table, Table) and table.headline]
    for table in [*_audit_tables(result), *tables] if isinstance(result, AuditResult) else tables:
        grid = rich.table.Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(table.columns)
        )
        for name, numeric in zip(table.columns, numeric_columns(table), strict=True):
            grid.add_column(text(name), justify="right" if numeric else "left", overflow="fold")
        for row in table_text(table):
            grid.add_row(*map(text, row))
        console.print()
        console.print(text(table.title, "bold"), grid)


def _audit_tables(result: AuditResult) -> list[Table]:
    """The errata, in full if they are few or change a theorem, then why others are open."""
    from riskbounds.reports.findings import Findings

    findings = Findings(replace(result, claims=[c for c in result.claims if c.written is None]))
    tables = []
    few = findings.counts["refuted"] <= MAX_CLAIMS_LISTED
    for kind, title, errata in findings.errata:
        claims = [erratum.claim for erratum in errata]
        heading = f"{title} ({len(claims)})"
        if few or kind == "theorem":
            tables.append(Table(heading, ["", ""], [[c.id, c.effect or c.text] for c in claims]))
        else:
            tables.append(Table(heading, [""], [[", ".join(claim.id for claim in claims)]]))
    undecided = defaultdict(list)
    for claim in findings.claims.values():
        if claim.verdict == "open":
            undecided[claim.evidence].append(claim.id)
    if undecided:
        heading = f"Open ({findings.counts['open']})"
        tables.append(Table(heading, ["", ""], [[", ".join(v), k] for k, v in undecided.items()]))
    return tables
