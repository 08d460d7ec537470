"""`riskbounds check`, and `riskbounds audit` on a paper."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from riskbounds.cli.main import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper.tex"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments)


def test_each_link_of_a_chain_gets_a_verdict_and_nothing_is_written(run):
    done = run("check", r"-h^2 \le 0 < x", "--given", r"x \ge 0", "--json")
    claims = json.loads(done.stdout)["claims"]
    assert [(c["verdict"], c["witness"]) for c in claims] == [
        ("proved", None),
        ("refuted", {"x": "0"}),
    ]
    assert done.exit_code == 0
    assert not list(Path().iterdir())


def test_strict_fails_on_a_false_formula_and_only_then(run):
    given = ["--given", r"n \in \mathbb{N}", "--let", "h = 1/n", "--strict"]
    assert run("check", r"h \le 1", *given).exit_code == 0
    done = run("check", r"h/2 \le \log n", *given)
    assert (done.exit_code, done.stdout) == (1, "refuted at n = 1: 0.5 > 0\n")


def test_sides_that_differ_late_are_shown_to_the_digit_where_they_do(run):
    assert run("check", r"\pi \le 3.1415926535").stdout == "refuted: 3.1415926536 > 3.1415926535\n"


def test_an_ambiguous_formula_ends_with_a_message(run):
    done = run("check", r"1/2n \le 1")
    assert done.exit_code == 2
    assert "(1/2)n or 1/(2n)" in done.stderr


def test_a_report_shows_the_formula_as_text(run):
    assert run("check", r"a<b \text{ if $b>a$} %<script>", "--out", "out").exit_code == 0
    page = Path("out/report.html").read_text()
    assert r"a&lt;b \text{ if $b&gt;a$} %&lt;script&gt;" in page
    assert "As read" in page


def test_the_example_paper_has_its_slip_found_and_its_unmarked_displays_counted(run):
    shutil.copy(EXAMPLE, "paper.tex")
    lines = EXAMPLE.read_text().splitlines()
    done = run("audit", "paper.tex", "--strict", "--jobs", "1", "--out", "out")
    slip = 1 + next(i for i, line in enumerate(lines) if r"\log n" in line)
    assert done.exit_code == 1
    assert f"paper.tex:{slip}: refuted at n = 1: 0.5 > 0\n" in done.stdout
    assert "2 displays are not marked" in done.stdout
    claims = json.loads(Path("out/result.json").read_text())["claims"]
    assert {(c["file"], c["line"]) for c in claims if c["verdict"] != "proved"} == {
        ("paper.tex", slip)
    }


def test_a_refutation_in_a_paper_names_the_symbols_with_no_hypothesis(run):
    Path("p.tex").write_text(
        "% riskbounds: given a > 0\n% riskbounds: check\n$a \\beta^2 \\ge a \\beta$"
    )
    assert "(no hypothesis on β)" in run("audit", "p.tex", "--jobs", "1").stdout
