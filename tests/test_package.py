import doctest
import re
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("cli", "estimators", "proofs", "reports", "verify")
FILES = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py"))


def module_name(path):
    return ".".join(["riskbounds", *path.relative_to(ROOT).with_suffix("").parts])


def loaded_by(statement):
    script = f"import sys\n{statement}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize("name", [module_name(f) for f in FILES if ">>> " in f.read_text()])
def test_the_docstring_examples_run(name):
    failed, attempted = doctest.testmod(import_module(name.removesuffix(".__init__")))
    assert attempted
    assert not failed


def test_every_subpackage_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert {module_name(path.parent) for path in FILES} <= set(listed)


def test_the_estimators_import_no_heavy_library():
    loaded = loaded_by("from riskbounds.estimators import *")
    assert "sklearn" in loaded
    assert not loaded & {"pymc", "arviz", "cvxpy", "sympy", "matplotlib"}


def test_the_records_import_no_numerical_library():
    assert not loaded_by("import riskbounds.verify.records") & {"numpy", "sympy"}


DOCUMENTED = {
    "proofs": "Checker Cited Claim Context Definition Equals Examples Follows Formula Holds "
    "Minimises Outcome RoundsTo Solves Source counting eq ge gt kept le lt nonnegative positive "
    "quantity real substitute tex unspecified value_of",
    "estimators": "AggregateRegressor BayesianConvexSpline ConvergenceError ConvexRegression "
    "InputError NoInterval PiecewisePolynomial aggregate convex_regression",
    "estimators.band": "convex_band",
    "estimators.shape_tests": "ShapeTests",
    "verify.audit": "audit",
    "verify.compare": "compare",
    "verify.engine": "Cell Problem Tally replay run stream",
    "verify.records": "decode encode",
    "verify.sample": "Sample",
    "verify.simulate": "Simulation simulate",
    "verify.simulated": "Comparison Simulated Study",
    "reports.page": "page",
}


@pytest.mark.parametrize(("module", "names"), DOCUMENTED.items())
def test_the_documented_imports_work(module, names):
    found = import_module(f"riskbounds.{module}")
    assert not [name for name in names.split() if isinstance(getattr(found, name), ModuleType)]


def test_simulate_imports_no_source():
    loaded = loaded_by("import riskbounds.verify.simulate")
    assert not [name for name in loaded if ".sources." in name or ".studies." in name]


def test_every_link_in_the_manual_reaches_its_page_and_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                assert anchor in anchors, (page, anchor)
