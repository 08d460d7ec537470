import re
from html import unescape
from io import StringIO

import pytest

from riskbounds.reports.cells import cell_text, table_text
from riskbounds.reports.figures import draw
from riskbounds.reports.page import page
from riskbounds.reports.summary import summary
from riskbounds.verify.records import Estimate, Figure, Series, Table


def summary_of(result):
    summary(result, text := StringIO())
    return text.getvalue()


def test_users_names_stay_text_on_the_page_and_in_the_terminal(awkward_result, awkward_names):
    html = page(awkward_result)
    assert not re.search("<b>|<script|<math", html)
    assert all(
        name in unescape(html) and name in summary_of(awkward_result) for name in awkward_names
    )


def test_every_link_of_an_audit_has_one_target_and_nothing_is_fetched(large_audit):
    html = page(large_audit)
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="([^"$]+)"', html)) <= {"data:,", *(f"#{name}" for name in ids)}
    assert {claim.id for claim in large_audit.claims} <= set(ids)


def test_an_audit_leads_with_its_errata_by_consequence_and_one_table_of_constants(small_audit):
    html = page(small_audit)
    assert re.findall('id="erratum:paper/([^"]+)"', html) == ["theorem-1", "eq-2", "eq-1"]
    assert html.count("Printed against best constants") == 1
    front = html[html.index('id="constants"') : html.index('id="claims"')]
    assert front.count("0.25") == 2
    assert "Its appendix is missing." in html


def test_an_audits_summary_names_what_fails_without_tex(small_audit):
    text = summary_of(small_audit)
    assert all(word in text for word in ("κ₁ fails", "paper/theorem-1", "note/rate"))
    assert not set(text) & set("$\\")


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Estimate(12345.6, 789.0), "12,346 ± 789"),
        (Estimate(1.2345e-7, 2.1e-9), "1.235e-07 ± 2.1e-09"),
        (Estimate(-1e-9, 0.5), "0.00 ± 0.50"),
        (Estimate(1.0, 0.0), "1 ± 0"),
        (Estimate(2.0, None), "2"),
        (Estimate(None, None), "–"),
        (float("nan"), "–"),
        (1 / 3, "0.33333"),
        (10**7, "10,000,000"),
    ],
)
def test_a_cell_shows_the_digits_that_mean_something(cell, text):
    assert cell_text(cell) == text


def test_close_numbers_in_a_column_stay_distinct():
    rows = table_text(Table("", ["y"], [[1e9 + 0.25], [1e9 + 0.5], [1e9 + 3]]))
    assert rows == [["1,000,000,000.25"], ["1,000,000,000.5"], ["1,000,000,003"]]


def test_series_differ_by_more_than_colour():
    styles = ["line", "dashed", "line-markers"] * 5
    series = [Series("a", [0.0, 1.0], [0.0, 1.0], style) for style in styles]
    legend = draw(Figure("", "", "", series), "a").legend
    assert len({re.sub("#[0-9a-f]{6}", "", swatch) for swatch, _ in legend}) == len(styles)


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("y", [[], [None], [0.0, 0.0], [3.0], [1e-200, 1e200], [1.0] * 10**5])
def test_odd_series_are_drawn_in_bounded_space(y, log):
    series = Series("a", [float(i) for i in range(len(y))], y, "points", y, y)
    svg = draw(Figure("", "", "", [series], log_x=log, log_y=log), "a").svg
    assert svg.rstrip().endswith("</svg>")
    assert len(svg) < 1_000_000
