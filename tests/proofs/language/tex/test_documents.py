"""What is read from a paper: its marks, scopes, macros and inputs."""

import random
from pathlib import Path

import pytest

from riskbounds.estimators import InputError
from riskbounds.proofs import Claim, Context
from riskbounds.verify.audit.papers import items_of

EXAMPLE = Path(__file__).parents[4] / "examples" / "paper.tex"
CHECK, GIVEN, LET = "% riskbounds: check\n", "% riskbounds: given ", "% riskbounds: let "


@pytest.fixture
def claims(tmp_path):
    def of(source, **others):
        for name, text in {"paper": source, **others}.items():
            (tmp_path / f"{name}.tex").write_text(text)
        return [item for item in items_of(tmp_path / "paper.tex") if isinstance(item, Claim)]

    return of


@pytest.fixture
def verdicts(claims):
    return lambda *args, **others: [c.check(c, Context()).verdict for c in claims(*args, **others)]


def test_a_chain_has_a_claim_for_each_link_at_its_own_line(claims):
    found = claims(
        CHECK
        + r"""\begin{align}
          (a + b)^2 &= a^2 + 2ab \nonumber \\
            &\quad + b^2 \label{one} && \text{(by $\alpha$)} \\[2pt]
            &\overset{(a)}{\le} 2a^2 + 2b^2, \\
          -a^2 &\le 0 < 1.
        \end{align}"""
    )
    assert [claim.line for claim in found] == [3, 5, 6, 6]
    assert len({claim.id for claim in found}) == 4
    assert {claim.check(claim, Context()).verdict for claim in found} == {"proved"}
    assert found[0].written.startswith("(a + b)^2 &= a^2")


def test_a_hypothesis_ends_with_its_environment_or_its_section(verdicts):
    both = f"{CHECK}$x > 0$ {CHECK}$y > 0$\n"
    source = rf"""{GIVEN}x > 0
        \begin{{document}} \section{{One}}
        \begin{{lemma}} {GIVEN}y > 0
        {both} \end{{lemma}} {both} {GIVEN}y > 0
        \subsection{{Still}} {both} \section*{{Two}} {both} \end{{document}} {both}"""
    assert verdicts(source)[::2] == ["proved"] * 4
    assert verdicts(source)[1::2] == ["proved", "refuted", "proved", "refuted"]


@pytest.mark.parametrize(
    ("definitions", "use"),
    [
        (r"\newcommand{\sq}[1]{\left(#1\right)^2}", r"\[ \sq{x - 1} \ge 0 \]"),
        (r"\newcommand\p[2][2]{(#2)^{#1}}", r"$\p{x} + \p[4]x \ge 0$"),
        (r"\def\a#1#2{#2^#1} \def\b{\a2}", r"\( \b x \ge 0 \)"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"$$\abs*{x} \ge -\abs[\big]{x}$$"),
        (r"\DeclareMathOperator*{\E}{\mathbb{E}}", r"$\E[X] \le |\mathbb E [X]|$"),
        (r"\def\be{\begin{equation}} \def\ee{\end{equation}}", r"\be x^2 \ge 0 \ee"),
        (
            r"\newenvironment{eq}{\begin{equation}}{\end{equation}}",
            r"\begin{eq} x^2 \ge 0 \end{eq}",
        ),
        (r"\let\t\le \let\le\ge \let\ge\t", r"$x^2 \le 0$"),
        (r"\def\c{1} {\def\c{-1}} \begin{a}\def\c{-1}\end{a} \providecommand\c{-1}", r"$\c > 0$"),
    ],
)
def test_macros_are_expanded_as_tex_would(verdicts, definitions, use):
    assert verdicts(f"{definitions}\n{CHECK}{use}") == ["proved"]


@pytest.mark.parametrize(
    ("before", "formula", "verdict"),
    [
        (rf"{GIVEN}n \in \mathbb{{N}}", r"n(n - 1) \ge 0", "proved"),
        (rf"{GIVEN}n \in \mathbb{{N}}_0", r"n \ge 1", "refuted"),
        (rf"{GIVEN}k \in \{{2, \dots, 9\}}", r"k \in [2, 10)", "proved"),
        (rf"{GIVEN}x > e", r"x > 2.7", "proved"),
        (rf"{GIVEN}e > 0", r"e > 2.7", "refuted"),
        (rf"{GIVEN}x^2 \le 1", r"x \le 1", "proved"),
        (rf"{GIVEN}h > 1" + f"\n{LET}h = 2y", r"y > 1/2", "proved"),
        (rf"{LET}f(x) = x^2 + 1", r"f(y - 1) \ge f(0)", "proved"),
        (rf"{LET}a_i = i", r"\sum_{i=1}^3 a_i = 6", "proved"),
        (rf"{GIVEN}T \in \mathbb{{N}}" + f"\n{LET}a_t = 1/t", r"a_{T+1} < a_T \cdot a_1", "proved"),
        (rf"{GIVEN}a_0 < 0" + f"\n{LET}a_t = t^2", r"a_0 < a_{-1} - 1", "proved"),
        (f"{LET}u = x^2", r"\int_0^1 u \, dx = 1/3", "proved"),
        (f"{GIVEN}x > 0\n{LET}u = x^2", r"\int_0^1 u \, dx = 1/3", "open"),
        (f"{LET}g(t) = tx, f(x) = g(1) + x", "f(2) = 4", "open"),
        (f"{GIVEN}R > 0", r"R^{\mathrm{opt}} > 0", "refuted"),
        (rf"{GIVEN}0 < a \le b < \infty", r"1/[a(b+1)] > 0", "proved"),
        (rf"{GIVEN}n > 0, k = 1, \dots, n", r"k \in [1, n]", "proved"),
        (rf"{GIVEN}h \to 0^+", "100 h^2 < h", "proved"),
        (rf"{GIVEN}h \text{{ small}}", "100 h^2 < h", "refuted"),
        (rf"{GIVEN}n \ge 1, C \text{{ large}}", r"3/n + 5/n^2 \le C/n", "proved"),
        ("", r"x^2 \le x \quad \text{(for $0 \le x \le 1$)}", "proved"),
        (rf"{GIVEN}f : A \to B", r"f(x + 1) = f(x) + f(1)", "open"),
        (rf"{GIVEN}\mathbb{{E}}[X] \ge 1", r"\mathbb{E}[X]^{} \ge 2", "refuted"),
        (rf"{GIVEN}a, b > 0, a \lesssim b", r"a \le 100 b", "refuted"),
        (rf"{GIVEN}a, b > 0, a \lesssim b", r"a^2 \lesssim b^2", "proved"),
        (rf"{GIVEN}n \in \mathbb{{N}}", r"(1 + 1/n)^2 = 1 + O(1/n)", "proved"),
        (rf"{GIVEN}n \in \mathbb{{N}}", r"1/n \asymp 1/n^2", "refuted"),
        (rf"{GIVEN}x, \beta > 0", r"\beta x \lesssim x", "refuted"),
        (rf"{GIVEN}x, \beta > 0", r"\beta x \lesssim_\beta x", "proved"),
        (rf"{GIVEN}n \in \mathbb{{N}}, n \text{{ large}}", r"100 n \le n^2", "proved"),
        ("", r"x^2 \le x, \quad \text{for all $0 \le x \le 1$}.", "proved"),
        ("", r"x^2 \le x, \quad 0 \le x \le 1", "open"),
        (rf"{GIVEN}x > 0 \wedge y > 0", r"x < 0", "open"),
        (rf"{GIVEN}x \ge \foo", r"x \ge 0", "open"),
        (f"{LET}a = b\n{LET}b = a", r"a = 1", "open"),
        (f"{GIVEN}n = 1", "a_n = a_1", "open"),
        (f"{GIVEN}x_i > 0", "x_1 + x_2 > 0", "open"),
        (rf"{GIVEN}\|x\|_\infty \le 1", r"x_1 \le 1", "open"),
        ("", "a_{i+j} = a_{j+i}", "open"),
        (f"{GIVEN}c_1 > 0", "c_2 + x_i > x_j", "refuted"),
        (rf"{GIVEN}N \in \mathbb{{N}}, k \in [N]", r"k^2 \le kN", "proved"),
        (f"{GIVEN}t > 0", r"\int_0^t W_s \, dW_s = t^2/2", "open"),
        ("", r"\int_0^1 d\mu = \int_0^1 x_i \, dx_i", "open"),
        ("", r"x^2 \le x \qquad (0 \le x \le 1).", "proved"),
        ("", r"x^2 \le x \qquad (0 \le x \le 2).", "refuted"),
        ("", r"3/n + 1/n^2 = O(1/n), \quad n \to \infty", "proved"),
        ("", r"n^2 > 9n \quad \text{(for large n)}", "open"),
        ("", r"n^2 \ge 0 \quad \text{(by Lemma 2, for squares)}", "proved"),
        ("", r"0 \le x \le 1 \implies x^2 \le x", "open"),
        ("", r"1 + x \ge 1 \;\; x \ge 0", "open"),
        ("", r"1 + x \ge \hspace{-2pt} 1 \hspace{1cm} (x \ge 0)", "proved"),
        ("", r"\left|\left| x \right|\right| = |x|", "open"),
        ("", r"\exists x : 0 < x < 1", "open"),
        ("", r"1 = 3 = 5 \pmod{2}", "open"),
        ("", r"X \overset{(d)}{=} -X", "open"),
        ("", r"1 - \underbrace{x + 1}_{a} = 2 - x", "open"),
        ("", r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}", "open"),
        (f"{GIVEN}x > 0", r"\log(x)_+ \ge 0", "open"),
        (f"{GIVEN}x > 0", r"\pi(x) \le x", "open"),
    ],
)
def test_a_formula_is_judged_under_what_was_declared(verdicts, before, formula, verdict):
    assert verdicts(f"{before}\n{CHECK}\\[ {formula} \\]") == [verdict]


def test_a_constant_that_may_depend_on_beta_gives_no_absolute_one(verdicts):
    source = rf"{GIVEN}a, b, \beta > 0, a \lesssim_\beta b" + f"\n{CHECK}$a \\lesssim b$"
    assert verdicts(source) != ["proved"]


def test_a_link_that_cannot_be_read_is_open_with_its_line_and_token(claims):
    first, second = claims(CHECK + "\\[ 0 \\le x^2 \\le\n \\foo \\]")
    assert first.check(first, Context()).verdict == "proved"
    outcome = second.check(second, Context())
    assert outcome.verdict == "open"
    assert "line 3" in outcome.evidence
    assert r"\foo" in outcome.evidence


def test_an_input_shares_macros_and_hypotheses_and_keeps_its_own_lines(claims):
    [claim] = claims(
        f"\\input macros\n{GIVEN}x > 0\n\\input{{proofs.tex}}",
        macros=r"\def\half{\frac12}",
        proofs=f"\n\n{CHECK}$\\half x > 0$",
    )
    assert (Path(claim.file).name, claim.line) == ("proofs.tex", 4)
    assert claim.check(claim, Context()).verdict == "proved"


def test_marks_that_tex_would_not_see_are_ignored(claims):
    hidden = f"{CHECK}$1 < 0$\n"
    source = rf"\begin{{verbatim}}{hidden}\end{{verbatim}} \iffalse {hidden} \fi \verb|%| 5\% "
    assert len(claims(f"{source}{CHECK}$0 < 1$")) == 1


@pytest.mark.parametrize("loop", [r"\def\a{\a}", r"\def\a{\a\a}", r"\def\a#1{\a{#1#1}}"])
def test_a_macro_that_never_ends_costs_only_its_formula(verdicts, loop):
    assert verdicts(f"{loop}\n{CHECK}$\\a x > 0$ {CHECK}$1 > 0$") == ["open", "proved"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\input{paper}", "inputs itself"),
        ("\n% riskbounds: chek\n$x$", "line 2: the comment must be"),
        (CHECK, "line 1: no formula follows"),
        ("\\[ x \\le 1 \\]\n\\[ x \\]", r"marks no formula.* 2 displays .*paper.tex:1\.$"),
    ],
)
def test_a_paper_that_cannot_be_audited_says_why(claims, source, message):
    with pytest.raises(InputError, match=message):
        claims(source)


def damaged(source, rng):
    pieces = [
        *"{}[]()$&^_|%#\\\n",
        r"\\",
        r"\left",
        r"\def",
        r"\end{align}",
        r"\frac",
        r"\sum",
        "\0",
    ]
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(source) + 1)
        other = rng.randrange(len(source) + 1)
        new = rng.choice(["", rng.choice(pieces), source[other : other + rng.randrange(40)]])
        source = source[:start] + new + source[start + rng.choice([0, 1, 1, 5, 30]) :]
    return source


@pytest.mark.parametrize("count", [30, pytest.param(5000, marks=pytest.mark.slow)])
def test_random_damage_gives_claims_or_a_message(claims, count):
    read = 0
    for seed in range(count):
        try:
            read += bool(claims(damaged(EXAMPLE.read_text(), random.Random(seed))))
        except InputError:
            continue
    assert read > count / 2
