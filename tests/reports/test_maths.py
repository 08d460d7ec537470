import re
from xml.etree import ElementTree

import pytest

from riskbounds.reports.maths import formula, plain, prose


def elements(html):
    return list(ElementTree.fromstring(f"<p>{html.replace('<wbr>', '')}</p>").iter())[1:]


@pytest.mark.parametrize(
    "tex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\text{&lt;img src=x&gt;} <b>",
        r"\href{https://example.org}{a}",
        r"\style{background:url(x)}{a} \class{open}{b}",
        r'\hspace{1" onclick="x}',
        r"\frac{<i>",
    ],
)
def test_tex_cannot_put_markup_on_the_page(tex):
    for element in elements(str(formula(tex))):
        assert element.tag == "code" or element.tag.startswith("m")
        assert element.tag == "code" or not {"href", "style", "class", "onclick"} & {
            *element.attrib
        }


def test_a_formula_breaks_after_its_relations_and_not_inside_a_fraction():
    pieces = formula(r"a \le \frac{b + c}{2} = d").split("<wbr>")
    assert ["".join(elements(str(piece))[0].itertext()) for piece in pieces] == ["a≤", "b+c2=", "d"]


def test_prices_are_not_mathematics():
    assert prose("From $5 to $10 <b>") == "From $5 to $10 &lt;b&gt;"


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\frac{a + b}{2 c}", "(a+b)/(2c)"),
        (r"\frac{1}{2} n", "(1/2)n"),
        (r"a / \frac{b}{c}", "a/(b/c)"),
        (r"n^{-\frac{4}{5}} \log n", "n^(−4/5) log n"),
        (r"\mathcal C \subset \mathbb R", "𝒞 ⊂ ℝ"),
        (r"f''(x_1)", "f″(x₁)"),
    ],
)
def test_plain_text_keeps_the_meaning(tex, text):
    assert plain(f"${tex}$") == text


def test_a_line_breaks_at_signs_but_never_between_brackets_or_bars():
    pieces = formula(r"(b-a)^2 + |x - y| \le [a+b] - c").split("<wbr>")
    texts = [re.sub("<.*?>", "", piece) for piece in pieces]
    assert texts == ["(b−a)2+", "|x−y|≤", "[a+b]−", "c"]
