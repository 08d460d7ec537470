import shutil
import subprocess

import pytest
from msgspec.structs import replace

from riskbounds.reports.errata import errata_latex, errata_markdown, findings_markdown
from riskbounds.reports.page import page

BROKEN = [
    *(r"\frac{a", r"a}{", r"\frac{a}", "x^2^3", "x_", "a & b", "#1", "x\\", r"\left( x", r"\mine"),
    *(r"\input{a}", r"\end{document}", r"\text{a_b}", "a$b", r"\begin{cases} 1", "^^M", "x²^3"),
    *(r"\begin{cases} a & b & c \end{cases}", "{" * 300 + "}" * 300),
]
SOUND = [
    r"\sum_{i=1}^n \left\lceil \sqrt[5]{n} \right\rceil f''_i \le \binom nk",
    r"\begin{cases} 1 & \text{for}\: x < 0 \\0 & \text{otherwise} \end{cases}",
]


def test_only_formulas_that_would_not_compile_are_set_as_text(small_audit, claim):
    for tex in (*BROKEN, *SOUND):
        text = errata_latex(replace(small_audit, claims=[claim("a/b", "refuted", printed=tex)]))
        assert (r"\texttt" in text, rf"$\displaystyle {tex}$" in text) == (
            tex in BROKEN,
            tex in SOUND,
        )


def test_no_control_character_reaches_an_audits_files(small_audit, claim):
    odd = "a\x1b[2J\x00\u202e $\x07 &#1; x$"
    fields = dict.fromkeys(("text", "place", "evidence", "effect", "printed"), odd)
    result = replace(small_audit, title=odd, claims=[claim(odd, "refuted", **fields)])
    for text in (page(result), errata_latex(result), errata_markdown(result)):
        assert not set(text) & set("\x1b\x00\u202e\x07\x01")


@pytest.mark.parametrize("errata", [errata_markdown, errata_latex])
def test_an_erratum_gives_all_that_its_author_needs(small_audit, errata):
    sides = {"evidence": "The sides are 1 and 2.", "derived": "4 q"}
    text = errata(replace(small_audit, claims=[replace(c, **sides) for c in small_audit.claims]))
    parts = ["model-written", r"\frac{1}{n}", "Hypotheses", r"$\kappa_{1}$", "1 and 2", "4 q"]
    parts += ["Corrected (derived)", r"assumes $n \geq 3$", r"\frac{1}{2 n}", "Reconstructed"]
    positions = [text.index(part) for part in parts]
    assert positions == sorted(positions)


def test_latex_escapes_prose_and_keeps_mathematics(small_audit):
    assert r"100\% of n $\le$ 2, $\phi$${}_{0}$ \& " in errata_latex(small_audit)
    assert r"\#1 $|x|<1$." in errata_latex(small_audit)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_fragment_compiles(small_audit, large_audit, claim, tmp_path):
    odd = [
        claim(f"a/{i}", "refuted", text=f"So ${tex}$, or {tex}.", place=tex, printed=tex)
        for i, tex in enumerate([*BROKEN, *SOUND, "w" * 300_000, "ǿ≮ᵃᵇ😀\x1b"])
    ]
    audits = small_audit, large_audit, *(replace(small_audit, claims=c) for c in ([], odd))
    body = "".join(map(errata_latex, audits))
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{body}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout[-600:]


def test_findings_change_with_verdicts_and_not_with_timings_or_evidence(small_audit):
    def findings(**changes):
        claims = [replace(claim, **changes) for claim in small_audit.claims]
        return findings_markdown(replace(small_audit, claims=claims))

    assert findings(seconds=9.0, evidence="Risk 0.123 ± 0.004.") == findings()
    assert findings(verdict="proved") != findings()
    assert "| A paper | 0 | 1 | 0 | 3 | 0 | 0 |" in findings()
