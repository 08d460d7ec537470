import shutil
import subprocess

import pytest
from msgspec.structs import replace

from riskbounds.reports.errata import errata_latex, errata_markdown, findings_markdown


def test_an_erratum_gives_printed_corrected_witness_and_effect(small_audit):
    text = errata_markdown(small_audit)
    parts = [r"\frac{1}{n}", "Corrected (derived)", r"assumes $n \geq 3$", r"\frac{1}{2 n}"]
    parts += [r"$\kappa_{1}$", "√(2)/2", r"\<i\>co", "Reconstructed", "Nothing changes."]
    positions = [text.index(part) for part in parts]
    assert positions == sorted(positions)


def test_latex_escapes_prose_and_keeps_mathematics(small_audit):
    assert r"100\% of n $\le$ 2, $\phi$${}_{0}$ \& " in errata_latex(small_audit)
    assert r"\#1 $|x|<1$." in errata_latex(small_audit)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_fragment_compiles(small_audit, large_audit, tmp_path):
    body = "".join(map(errata_latex, (small_audit, large_audit, replace(small_audit, claims=[]))))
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
