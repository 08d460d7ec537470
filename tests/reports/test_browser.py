"""Reports as Chromium shows them."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from riskbounds.reports.page import page
from riskbounds.verify.audit import audit
from riskbounds.verify.records import decode

pytestmark = pytest.mark.browser
SAVED = sorted((Path(__file__).parents[1] / "saved").glob("*.json"))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's page at a phone's width, and fails on any error or request."""
    file, trouble = tmp_path / "report.html", []
    tab = browser.new_page(viewport={"width": 360, "height": 740})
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


def test_every_built_in_claim_fits_a_phone_and_shows_no_tex(visit):
    tab = unfolded(visit(audit(simulations=False)))
    assert not scrolls_sideways(tab)
    assert not raw_tex(tab)


def test_users_names_are_shown_as_typed(visit, awkward_result, awkward_names):
    tab = visit(awkward_result)
    assert tab.locator("th").all_inner_texts() == awkward_names
    assert tab.locator(".legend li:first-child").all_inner_texts() == awkward_names
    assert not scrolls_sideways(tab)
    assert raw_tex(tab), "The literal $a_b$ should trip the check for TeX."


def test_the_filter_hides_other_verdicts_and_links_still_arrive(visit, small_audit):
    tab = visit(small_audit)
    tab.click(".counts .refuted a")
    expect(tab.locator(".claim:visible")).to_have_count(3)
    tab.check(".filter [value=open]")
    expect(tab.locator(".claim:visible")).to_have_count(1)
    tab.click(".graph a[href='#paper/theorem-1/repair']")
    expect(tab.locator("[id='paper/theorem-1/repair']")).to_be_in_viewport()


def test_the_page_brings_its_own_maths_font(visit, small_audit):
    fonts = visit(small_audit).evaluate("[...document.fonts].map(font => font.status)")
    assert fonts == ["loaded"]


def test_printing_unfolds_the_errata(visit, large_audit):
    tab = visit(large_audit)
    shown = "part => part.checkVisibility()"
    last = tab.locator(".erratum .pair").last
    assert not last.evaluate(shown)
    tab.emulate_media(media="print")
    assert last.evaluate(shown)
