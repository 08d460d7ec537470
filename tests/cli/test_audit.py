import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from riskbounds.cli.main import main

HEAD = """
import os
from riskbounds.proofs import *
a, b = positive("a b")
true = Claim("mine/true", "AM-GM.", (a + b) ** 2 >= 4 * a * b, check=Holds())
"""


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, source=None):
        if source is not None:
            Path("paper.py").write_text(HEAD + source)
            arguments = ("paper.py", *arguments)
        return CliRunner().invoke(main, ["audit", "--json", "--jobs", "1", *arguments])

    return run


def claims(run):
    return {claim["id"]: claim for claim in json.loads(run.stdout)["claims"]}


def test_strict_fails_on_a_refuted_claim_and_only_then(audit):
    assert audit("--strict", source="").exit_code == 0
    false = 'false = Claim("mine/false", "", (a + b) ** 2 >= 4.1 * a * b, check=Holds())'
    run = audit("--strict", source=false)
    assert run.exit_code == 1
    assert claims(run)["mine/false"]["witness"] == {"a": "1", "b": "1"}


def test_a_check_that_hangs_raises_or_crashes_is_open_and_stops_no_other(audit):
    source = """
def spin(claim, context):
    print("noise on standard output")
    while True:
        pass
checks = {"hangs": spin, "raises": lambda *_: 1 / 0, "crashes": lambda *_: os._exit(3)}
checks["lies"] = lambda *_: "proved"
broken = [Claim(f"mine/{name}", "", check=check) for name, check in checks.items()]
after = Claim("mine/after", "", a * (a + 1), check=Equals(a**2 + a))
rests = Claim("mine/rests", "", a * (a + 1), check=Equals(a**2 + a), uses=["mine/hangs"])
"""
    run = audit("--time-limit", "5", source=source)
    found = claims(run)
    assert run.exit_code == 0
    assert [name for name in found if found[name]["verdict"] != "open"] == [
        "mine/true",
        "mine/after",
    ]
    assert "limit of 5 s" in found["mine/hangs"]["evidence"]
    assert "ZeroDivisionError" in found["mine/raises"]["evidence"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('twin = Claim("mine/true", "", check=Follows())', "2 claims have the id 'mine/true'"),
        ('c = Claim("mine/c", "", check=Follows(), uses=["mine/none"])', "'mine/none'"),
        ('c = Claim("mine/c", "", check=Follows(), uses=["mine/c"])', "cycle: mine/c -> mine/c"),
        ('c = Claim("Mine", "", check=Follows())', "line 6"),
        ('c = Claim("mine/c", "", ge(a, 2), given=[a != 1], check=Holds())', "Ne(a, b)"),
        ('c = Claim("mine/c", "", ge(a, 2), check=Holds)', "with its brackets"),
        ("c = (", "SyntaxError"),
        ("del true", "holds no claim"),
    ],
)
def test_a_faulty_file_gets_one_line(audit, source, cause):
    run = audit(source=source)
    assert run.exit_code == 2
    assert cause in run.stderr.splitlines()[-1]


def test_a_prefix_runs_only_what_it_needs(audit):
    assert list(claims(audit("holder/balance/rate"))) == ["holder/balance", "holder/balance/rate"]


def test_a_mistyped_prefix_gets_a_suggestion(audit):
    run = audit("convex/theorem5.1")
    assert run.exit_code == 2
    assert "convex/theorem-5.1" in run.stderr


def test_a_users_claim_can_rest_on_a_built_in_one(audit):
    source = 'c = Claim("mine/c", "", check=Follows(), uses=["holder/balance"])'
    assert claims(audit(source=source))["mine/c"]["verdict"] == "derived"


def test_a_file_and_one_that_imports_it_are_audited_together(audit):
    Path("lemmas.py").write_text(HEAD)
    Path("theorems.py").write_text(
        'from lemmas import *\nc = Claim("mine/c", "", check=Follows(), uses=[true])'
    )
    found = claims(audit("lemmas.py", "theorems.py", "./theorems.py"))
    assert [claim["verdict"] for claim in found.values()] == ["proved", "derived"]
