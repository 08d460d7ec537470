"""An audit as text to paste elsewhere: the errata in Markdown and LaTeX, and a findings page.

The findings page holds no evidence, timing or Monte-Carlo figure, so it is the same in every run.
"""

import re
import unicodedata
from collections.abc import Iterator

from riskbounds.reports.cells import table_text
from riskbounds.reports.findings import GREEK, VERDICTS, Erratum, Findings, heading, witness
from riskbounds.reports.maths import split
from riskbounds.reports.tex import compiles
from riskbounds.reports.text import one_line
from riskbounds.verify.records import AuditResult

NONE_REFUTED = "No claim is refuted."
LINE = 1000
_TEX_TEXT = {
    **{char: "\\" + char for char in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "–": "--", "—": "---"},
    **{"‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\dots{}", "§": r"\S{}", "\u00a0": "~"},
    **{"[": "{[}", "]": "{]}"},
}
_SYMBOLS = r"""
    <:< >:> |:| −:- ≤:\le ≥:\ge ≠:\ne ≈:\approx ≍:\asymp ≲:\lesssim ≳:\gtrsim ∼:\sim ±:\pm
    ×:\times ·:\cdot √:\surd ∞:\infty →:\to ⇒:\Rightarrow ∈:\in ⊂:\subset ⊆:\subseteq
    ∑:\sum ∫:\int ‖:\| ⌈:\lceil ⌉:\rceil ⌊:\lfloor ⌋:\rfloor ′:' ″:'' ℓ:\ell ½:\frac12
    ℝ:\mathbb{R} 𝔏:\mathfrak{L} 𝔼:\mathbb{E} ε:\varepsilon ϵ:\epsilon φ:\phi ϕ:\phi
    λ:\lambda Λ:\Lambda
"""
_TEX_SYMBOLS = {pair[0]: pair[2:] for pair in _SYMBOLS.split()}


def errata_markdown(result: AuditResult) -> str:
    findings = Findings(result)
    title = f"# Errata: {_markdown(result.title)}"
    caveats = [line for caveat in findings.caveats for line in ("", caveat)]
    return "\n".join(
        [
            title,
            *caveats,
            *_errata(findings, "##", with_evidence=True),
            *_source_notes(findings),
            "",
        ]
    )


def errata_latex(result: AuditResult) -> str:
    """A fragment to `\\input` into a document that loads amsmath and amssymb."""
    lines = ["% Needs \\usepackage{amsmath,amssymb}.", r"\section*{Errata}"]
    findings = Findings(result)
    lines += map(_latex, findings.caveats)
    groups = findings.errata
    for group in groups:
        lines += ["", rf"\subsection*{{{_latex(group.title)}}}", r"\begin{enumerate}"]
        for erratum in group.errata:
            claim = erratum.claim
            title = _latex(findings.titles[claim.id])
            lines.append(rf"\item \textbf{{{title}}} ({_latex(claim.id)}).")
            lines.append(r"\begin{description}")
            for name, text, formula in _fields(erratum, with_evidence=True):
                lines.append(rf"\item[{name}.] {_latex(text)}")
                if formula:  # Inline, so that a long formula can break across lines.
                    lines.append(
                        r"\begin{center}" + _maths(formula, r"\displaystyle ") + r"\end{center}"
                    )
            lines.append(r"\end{description}")
        lines.append(r"\end{enumerate}")
    lines += [] if groups else [NONE_REFUTED]
    for source in findings.sources:
        if source.note:
            lines += ["", rf"\paragraph*{{{_latex(source.title)}.}} {_latex(source.note)}"]
    return "\n".join([*lines, ""])


def findings_markdown(result: AuditResult) -> str:
    """The verdicts by source, the errata, the constants and the claims left open."""
    findings = Findings(result)
    lines = ["# Findings", "", "Generated from the audit. Do not edit.", "", "## Verdicts", ""]
    lines += _table(
        ["Source", *VERDICTS],
        [
            [source.title, *(str(sum(c.verdict == v for c in claims)) for v in VERDICTS)]
            for source, claims in findings.sources.items()
        ],
    )
    lines += ["", *(f"- **{verdict}**: {mark.meaning}" for verdict, mark in VERDICTS.items())]
    for table in findings.constants:
        lines += ["", f"## {table.title}", "", *_table(table.columns, table_text(table))]
        lines += ["", _markdown(table.caption)] * bool(table.caption)
    lines += [
        "",
        "## Errata",
        *_errata(findings, "###", with_evidence=False),
        *_source_notes(findings),
    ]
    if undecided := [claim for claim in result.claims if claim.verdict == "open"]:
        lines += ["", "## Open claims", ""]
        lines += [f"- `{one_line(claim.id)}`: {_markdown(claim.text)}" for claim in undecided]
    return "\n".join([*lines, ""])


def _fields(erratum: Erratum, with_evidence: bool) -> Iterator[tuple[str, str, str | None]]:
    """An erratum's parts: a name, prose, and perhaps a formula in TeX."""
    claim, repair, needs = erratum
    yield heading(claim), claim.text, claim.printed
    if claim.given:
        yield "Hypotheses", f"{_listed(claim.given)}.", None
    if claim.witness:
        yield "Witness", f"{witness(claim)}.", None
    if with_evidence:
        yield "Evidence", claim.evidence, None
    if claim.derived and not (repair and repair.printed == claim.derived):
        yield "Derived", "The check gives this in its place.", claim.derived
    if repair:
        added = f" It also assumes {_listed(needs)}." if needs else ""
        yield f"Corrected ({repair.verdict})", repair.text + added, repair.printed
    if claim.effect:
        yield "Effect", claim.effect, None


def _listed(formulas: list[str]) -> str:
    return ", ".join(f"${formula.strip()}$" for formula in formulas)


def _errata(findings: Findings, level: str, with_evidence: bool) -> Iterator[str]:
    if not findings.errata:
        yield from ("", NONE_REFUTED)
    for group in findings.errata:
        yield from ("", f"{level} {group.title}")
        for erratum in group.errata:
            name = erratum.claim.id
            yield from ("", f"{level}# {_markdown(findings.titles[name])} (`{one_line(name)}`)")
            for name, text, formula in _fields(erratum, with_evidence):
                yield from ("", f"**{name}.** {_markdown(text)}")
                if formula:
                    yield from ("", "$$", _markdown_tex(formula), "$$")


def _source_notes(findings: Findings) -> Iterator[str]:
    if noted := [source for source in findings.sources if source.note]:
        yield from ("", "## On the texts")
    for source in noted:
        yield from ("", f"**{_markdown(source.title)}.** {_markdown(source.note)}")


def _table(columns: list[str], rows: list[list[str]]) -> list[str]:
    head, *body = (f"| {' | '.join(map(_markdown, row))} |" for row in (columns, *rows))
    return [head, "|---" * len(columns) + "|", *body]


def _markdown(text: str) -> str:
    return "".join(
        re.sub(r"[\\`*_\[\]<>|$&]", r"\\\g<0>", words) + (f"${_markdown_tex(tex)}$" if tex else "")
        for words, tex in split(one_line(text))
    )


def _markdown_tex(tex: str) -> str:
    """The same TeX with nothing that Markdown would take for a tag or a table's rule."""
    for sign, command in (("\\|", r"\Vert "), ("|", r"\vert "), ("<", r"\lt "), (">", r"\gt ")):
        tex = tex.replace(sign, command)
    return one_line(tex).strip()


def _latex(text: str) -> str:
    """Prose as LaTeX that pdfLaTeX accepts, whatever characters it holds."""
    pieces = split(unicodedata.normalize("NFC", one_line(text)))
    return "".join(_words(words) + (_maths(tex) if tex else "") for words, tex in pieces)


def _words(words: str) -> str:
    pieces = []
    for count, char in enumerate(words, 1):
        if symbol := _tex_symbol(char):
            pieces.append(f"${{}}{symbol}$" if symbol[0] in "_^" else f"${symbol}$")
        else:
            pieces.append(_TEX_TEXT.get(char) or _tex_letter(char))
        if count % LINE == 0:  # TeX's lines have a limit, and so has the width of a word.
            pieces.append("\\allowbreak%\n{}")
    return "".join(pieces)


def _maths(tex: str, style: str = "") -> str:
    """The formula; or its source as text, unless it is sure to compile."""

    def spelled(found: re.Match[str]) -> str:
        symbol = _tex_symbol(found[0]) or found[0]
        return f"{{}}{symbol}" if symbol[0] in "_^" else f"{symbol} "

    tex = one_line(tex)
    source = re.sub(r"[^\x00-\x7f]", spelled, re.sub(r"(?<!\\)%", r"\\%", tex))
    if source.strip() and source.isascii() and compiles(source):
        return f"${style}{source}$"
    return rf"\texttt{{{_words(tex)}}}"


def _tex_symbol(char: str) -> str | None:
    """The mathematics for a sign, a Greek letter, or a raised or lowered character."""
    if char in _TEX_SYMBOLS:
        return _TEX_SYMBOLS[char]
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(char, "")):
        name = greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
        return f"\\{name}" if name in GREEK else None
    script = {"<sub>": "_", "<super>": "^"}.get(unicodedata.decomposition(char).partition(" ")[0])
    base = unicodedata.normalize("NFKC", char).replace("−", "-")
    return f"{script}{{{base}}}" if script and re.fullmatch(r"[\w+=()-]", base, re.ASCII) else None


def _tex_letter(char: str) -> str:
    base, *accents = list(unicodedata.normalize("NFD", char))
    known = (
        base.isascii()
        and (base.isalpha() or not accents)
        and set(accents) <= set("\u0300\u0301\u0302\u0303\u0308\u030c\u0327")
    )
    return char if (known and ord(char) < 0x180) or char in "ßøØłŁ" else f"{{[U+{ord(char):04X}]}}"
