"""Reports as Chromium shows them."""

import re
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from riskbounds.reports.page import page
from riskbounds.verify.aggregate.result import select_or_combine
from riskbounds.verify.audit import audit
from riskbounds.verify.fit import fit
from riskbounds.verify.records import Table, decode
from riskbounds.verify.sample import Sample
from riskbounds.verify.simulate import simulate

pytestmark = pytest.mark.browser
SAVED = sorted((Path(__file__).parents[1] / "saved").glob("*.json"))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def built_in():
    return audit(simulations=False)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's page at a phone's width, and fails on any error or request."""
    file, trouble = tmp_path / "report.html", []
    tab = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True)
    tab.on("console", lambda m: m.type in ("error", "warning") and trouble.append(m.text))
    tab.on("pageerror", trouble.append)
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    local = (file.as_uri(), "data:")
    tab.on("request", lambda sent: sent.url.startswith(local) or trouble.append(sent.url))

    def visit(result):
        file.write_text(page(result), encoding="utf-8")
        tab.goto(file.as_uri())
        tab.evaluate("document.fonts.ready")
        return tab

    yield visit
    tab.close()
    assert not trouble


def unfolded(tab):
    tab.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    return tab


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def raw_tex(tab):
    found = re.findall(r"\\[a-zA-Z]+|\$[^$\n]+\$|[_^]\{", tab.inner_text("body"))
    return found + tab.locator("code.tex").all_inner_texts()


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.stem)
def test_a_saved_result_fits_a_phone_and_shows_no_tex(visit, saved):
    tab = unfolded(visit(decode(saved.read_bytes())))
    expect(tab.locator(".conclusion")).to_be_in_viewport()
    assert not scrolls_sideways(tab)
    assert not raw_tex(tab)


def test_a_large_audit_fits_a_phone_and_shows_no_tex(visit, large_audit):
    tab = unfolded(visit(large_audit))
    expect(tab.locator(".counts")).to_be_in_viewport(ratio=1)
    assert not scrolls_sideways(tab)
    assert not raw_tex(tab)


def test_every_built_in_claim_fits_a_phone_and_shows_no_tex(visit, built_in):
    tab = unfolded(visit(built_in))
    assert not scrolls_sideways(tab)
    assert not raw_tex(tab)


def test_users_names_are_shown_as_typed(visit, awkward_result, awkward_names):
    tab = visit(awkward_result)
    assert tab.locator("th").all_inner_texts() == awkward_names
    assert tab.locator(".legend li:first-child").all_inner_texts() == awkward_names
    assert not scrolls_sideways(tab)
    assert raw_tex(tab), "The literal $a_b$ should trip the check for TeX."


def shown(tab):
    return tab.locator(".claim:visible")


def test_the_filter_and_the_search_survive_a_reload_and_back(visit, small_audit):
    tab = visit(small_audit)
    tab.click(".counts .refuted a")
    expect(shown(tab)).to_have_count(3)
    tab.locator("[type=search]").press_sequentially("EQ-2")
    tab.reload()
    expect(shown(tab)).to_have_id("paper/eq-2")
    expect(tab.locator("[type=search]")).to_have_value("EQ-2")
    tab.go_back()
    expect(shown(tab)).to_have_count(3)
    expect(tab.locator(".filter [value=refuted]")).to_be_checked()
    tab.go_back()
    expect(shown(tab)).to_have_count(5)


def test_a_link_opens_a_target_that_is_folded_or_filtered_out(visit, large_audit):
    tab = visit(large_audit)
    tab.check(".filter [value=refuted]")
    shown(tab).last.locator("summary b").click()
    link = shown(tab).last.locator("dt:text('Corrected by') + dd a")
    target = tab.locator(f"[id='{link.get_attribute('href')[1:]}']")
    expect(target).to_be_hidden()
    link.click()
    expect(target.locator(".facts")).to_be_visible()
    expect(target).to_be_in_viewport()
    tab.go_back()
    expect(target).to_be_hidden()
    tab.click(".to-top")
    expect(tab.locator("h1")).to_be_in_viewport()
    tab.goto(f"{tab.url.partition('?')[0]}#paper/eq-0")
    expect(tab.locator(".definition p")).to_be_in_viewport()


def test_one_click_shows_every_prose_step_of_a_theorem(visit, built_in):
    card = visit(built_in).locator("[id='convex/theorem-2.1']")
    card.locator("summary b").click()
    assert card.locator(".prose > li:visible").count() > 20
    expect(card.locator(".citations")).to_contain_text("van de Geer")
    expect(card.locator(".beneath li").first).to_be_hidden()


def test_the_built_in_audit_prints_every_argument_on_at_most_20_pages(visit, built_in):
    tab = visit(built_in)
    assert len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) in range(8, 21)
    tab.emulate_media(media="print")
    every, printed = (
        set(tab.locator(f".prose > li{state} > .link").all_text_contents())
        for state in ("", ":visible")
    )
    assert all(tab.locator(f".theorem[id='{name[2:]}']").count() for name in every - printed)


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.stem)
def test_no_column_of_a_leading_table_is_off_a_phones_screen(visit, saved):
    edges = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    result = decode(saved.read_bytes())
    wide = Table("Wide", ["A long heading"] * 9, [[1234.5] * 9], headline=True)
    tab = visit(replace(result, exhibits=[*result.exhibits, wide]))
    assert max(tab.locator(".stacks td").evaluate_all(edges)) <= 360


def test_long_column_names_leave_the_knots_on_a_phones_screen(visit):
    names = {"x_name": "percent_of_adults_with_a_degree", "y_name": "percent_below_poverty_line"}
    tab = visit(fit(Sample(x=np.arange(9.0), y=np.cos(np.arange(9)), **names))[0])
    edges = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert max(tab.locator("td").evaluate_all(edges)) <= 360


def test_a_date_in_a_table_stays_on_one_line_of_a_phone(visit):
    columns = ["Day", "Fitted concentration", "Next slope, concentration per day"]
    table = Table("Knots", columns, [["2019-01-05", -1234.5678, -1.2345e-05]])
    tab = visit(replace(fit(Sample(x=np.arange(9.0), y=np.cos(np.arange(9))))[0], exhibits=[table]))
    lines = """cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return new Set([...range.getClientRects()].map(box => box.top)).size;
    }"""
    assert tab.locator("td", has_text="2019-01-05").evaluate(lines) == 1


@pytest.fixture(scope="module")
def parabola():
    """y = x² ± 0.1 at the whole numbers to 50."""
    x = np.tile(np.arange(51.0), 4)
    y = x**2 + np.repeat([0.1, -0.1, 0.1, -0.1], 51)
    return fit(Sample(x=x, y=y, x_name="</script>", y_name="<b>"), options={"table": "a.csv"})[0]


def test_the_readout_follows_a_pointer_a_touch_and_the_keys(visit, parabola):
    tab = visit(parabola)
    tab.locator(".frame").scroll_into_view_if_needed()
    output = tab.locator("output")
    for move, x in ((tab.mouse.move, 20), (tab.touchscreen.tap, 40)):
        tick = tab.locator(".frame text", has_text=re.compile(f"^{x}$")).bounding_box()
        move(tick["x"] + tick["width"] / 2, tick["y"] - 50)
        expect(output).to_contain_text(re.compile(rf"</script>: {x}\n.*: {x * x:,}\.0+ \(.* to "))
    tab.reload()
    tab.keyboard.press("Tab")
    for key, x in (("End", 50), ("Home", 0), ("ArrowRight", 0.2)):
        tab.keyboard.press(key)
        expect(output).to_contain_text(re.compile(rf": {x}\n"))
    expect(tab.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile(": 0.2"))


def test_the_table_of_values_names_the_file_with_the_rest(visit, parabola):
    table = visit(parabola).locator(".table", has_text="Values of <b>")
    expect(table.locator("tbody tr").nth(3)).to_have_text(re.compile(r"^30\s*900\.0+ \(899"))
    expect(table).to_contain_text("fitted.csv")


def test_the_names_in_aggregates_plot_stay_inside_it_and_apart(visit, awkward_names):
    y, names = np.sin(np.arange(50.0)), [*awkward_names, "a long name " * 20]
    tab = visit(select_or_combine(y[:, None] + [-1, 2, 3, 4, 5, 6], y, names))
    expect(tab.locator(".conclusion")).to_contain_text('× "<b>cost</b>"')
    labels = tab.locator(".plot > text")
    assert labels.all_text_contents()[2:-1] == awkward_names
    boxes = [label.bounding_box() for label in labels.all()]
    assert all(box["x"] + box["width"] <= 344 for box in boxes)
    assert all(a["y"] + a["height"] < b["y"] for a, b in pairwise(boxes))


def test_each_name_in_aggregates_plot_stands_just_above_its_own_row(visit):
    y = np.sin(np.arange(50.0))
    tab = visit(select_or_combine(y[:, None] + np.arange(-1.5, 13), y, list("abcdefghijklmno")))
    names = [label.bounding_box() for label in tab.locator(".plot > text").all()]
    dots = sorted(dot.bounding_box()["y"] for dot in tab.locator(".plot [clip-path] > use").all())
    gaps = [dot - name["y"] for name, dot in zip(names, dots, strict=True)]
    assert 8 < min(gaps) <= max(gaps) < min(gaps) + 2


def test_a_simulation_shows_its_formulas_typeset_and_within_a_phones_width(visit):
    tab = visit(simulate("x**2", n=[50, 200], reps=16, bound="C*sigma**2/n", jobs=1))
    assert "**" not in tab.inner_text("main")
    assert tab.locator(".bound math").count() >= 6
    assert all(cell.bounding_box()["x"] < 320 for cell in tab.locator("td").all())
    assert not raw_tex(tab)
    assert not scrolls_sideways(tab)


def test_a_table_on_the_first_screen_fits_a_phone_and_links_what_it_names(visit, small_audit):
    first, *others = small_audit.claims
    wide = Table("Wide", ["A long heading"] * 9, [[1234.5] * 9], first.id, first_screen=True)
    claim = replace(first, verdict="supported", exhibits=[wide])
    figure = visit(replace(small_audit, claims=[claim, *others])).locator("figure").first
    assert all(cell.bounding_box()["x"] < 300 for cell in figure.locator("td").all())
    expect(figure.locator("figcaption a")).to_have_attribute("href", f"#{first.id}")


def test_the_page_brings_its_own_maths_font(visit, small_audit):
    fonts = visit(small_audit).evaluate("[...document.fonts].map(font => font.status)")
    assert fonts == ["loaded"]


def test_printing_unfolds_the_errata(visit, large_audit):
    tab = visit(large_audit)
    is_shown = "part => part.checkVisibility()"
    last = tab.locator(".erratum .pair").last
    assert not last.evaluate(is_shown)
    tab.emulate_media(media="print")
    assert last.evaluate(is_shown)
