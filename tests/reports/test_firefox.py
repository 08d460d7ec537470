"""What the reports' scripts do in Firefox.

Playwright needs a build of its own, so these tests speak Marionette, which every Firefox has:
WebDriver's commands, as JSON on a local socket.
"""

import json
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest

from riskbounds.reports.page import page
from riskbounds.verify.fit import fit
from riskbounds.verify.sample import Sample

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not PROGRAM, reason="needs Firefox")]
# Any free port, and no host but this one.
PREFERENCES = 'user_pref("marionette.port", 0);\nuser_pref("network.dns.disabled", true);\n'
END = "\ue010"


class Firefox:
    def __init__(self, stream, file):
        self.stream, self.file = stream, file
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self.receive()
        assert not error, error
        return answer.get("value")

    def visit(self, result):
        self.file.write_text(page(result), encoding="utf-8")
        self.send("Navigate", url=self.file.as_uri())

    def find(self, selector):
        [element] = self.send("FindElement", using="css selector", value=selector).values()
        return element

    def click(self, selector):
        self.send("ElementClick", id=self.find(selector))

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self.find(selector), text=text)

    def shown(self, selector, field="id"):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter(part => part.checkVisibility()).map(part => part[arguments[1]])"""
        return self.send("ExecuteScript", script=script, args=[selector, field])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(PREFERENCES)
    port = profile / "MarionetteActivePort"
    with subprocess.Popen([PROGRAM, "--headless", "--marionette", "--profile", profile]) as process:
        try:
            for _ in range(600):
                if port.exists() and port.read_text():
                    break
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 60) as link:
                yield Firefox(link.makefile("rwb"), profile / "report.html")
        finally:
            process.terminate()


def test_the_filter_and_the_search_survive_a_reload_and_back(firefox, small_audit):
    firefox.visit(small_audit)
    firefox.click(".counts .refuted a")
    assert len(firefox.shown(".claim")) == 3
    firefox.type("[type=search]", "EQ-2")
    firefox.send("Refresh")
    assert firefox.shown(".claim") == ["paper/eq-2"]
    assert firefox.shown("[type=search]", "value") == ["EQ-2"]
    for count in (3, 5):
        firefox.send("Back")
        assert len(firefox.shown(".claim")) == count


def test_a_link_opens_a_target_that_is_folded_and_filtered_out(firefox, large_audit):
    claim = large_audit.claims[3]
    facts = f"[id='{claim.repair}'] .facts"
    firefox.visit(large_audit)
    firefox.click(".filter .refuted")
    firefox.click(f"[id='{claim.id}'] summary b")
    assert not firefox.shown(facts)
    firefox.click(f"[id='{claim.id}'] .facts a[href='#{claim.repair}']")
    assert firefox.shown(facts)


def test_the_readout_follows_a_pointer_and_the_keys(firefox):
    x = np.tile(np.arange(51.0), 2)
    firefox.visit(fit(Sample(x=x, y=x**2 + np.repeat([0.1, -0.1], 51))).result)
    firefox.click(".frame")
    [place] = firefox.shown(".frame input", "valueAsNumber")
    assert 0.4 < place / float(firefox.shown(".frame input", "max")[0]) < 0.55
    firefox.type(".frame input", END)
    assert "2,500.0" in firefox.shown("output", "value")[0]
