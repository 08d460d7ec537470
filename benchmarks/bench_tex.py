"""A warm `riskbounds check` against importing sympy and z3, and the reading of a long paper."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import Ratio, seconds, show

from riskbounds.verify.audit.papers import items_of

PROSE = r"The estimator $\hat f$ has a small risk, as Lemma~\ref{risk} shows for every $h > 0$. "
PAGE = r"""
\section{Page NUMBER} PROSE
% riskbounds: let h = (\sigma^2/(L^2 n))^{1/3}
% riskbounds: check
\begin{align}
  L^2 h^2 + \frac{\sigma^2}{nh} &= 2 \paren{L\sigma^2/n}^{2/3} \label{rate-NUMBER} \\
    &\le NUMBER (L\sigma^2/n)^{2/3} + 2 \max\{1, L\sigma^2\}.
\end{align}
PROSE \[ \mathbb{E}\|\hat f - f\|^2 \le \sum_{i=1}^n w_i^2 + \frac{NUMBER \log n}{n}, \]
PROSE \[ \log\paren{1 + \frac{NUMBER}{n}} \le \int_0^{NUMBER/n} e^{t} \, dt. \]
PROSE \[ \sup_{x} |\hat f(x) - f(x)| \lesssim \sqrt{\frac{\log(NUMBER n)}{n h}}. \]
""".replace("PROSE", 9 * PROSE)
PREAMBLE = r"""\newcommand{\paren}[1]{\left(#1\right)}
% riskbounds: given n \in \mathbb{N}, \; L, \sigma > 0
\begin{document}"""


def measure() -> Iterator[Ratio]:
    run = partial(subprocess.run, check=True, capture_output=True)
    command = [Path(sys.executable).with_name("riskbounds"), "check", r"2ab \le a^2 + b^2"]
    ours = seconds(partial(run, command), runs=10)
    imports = seconds(partial(run, [sys.executable, "-c", "import sympy, z3"]), runs=10)
    detail = f"{ours:.2f} s against {imports:.2f} s"
    yield Ratio("A check over importing sympy and z3", ours / imports, at_most=1.5, detail=detail)
    with tempfile.TemporaryDirectory() as folder:
        paper = Path(folder, "paper.tex")
        paper.write_text(PREAMBLE + "".join(PAGE.replace("NUMBER", str(k)) for k in range(1, 61)))
        detail = f"{paper.stat().st_size // 1000} kB, 240 displays, 60 of them marked"
        taken = seconds(partial(items_of, paper))
        yield Ratio("Reading 60 pages, in seconds", taken, at_most=2, detail=detail)


if __name__ == "__main__":
    show(measure())
