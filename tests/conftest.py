from functools import cache

import pytest


@pytest.fixture(scope="session")
def outcome_of():
    """A built-in claim's own check, which is run only once."""
    from riskbounds.proofs import Context

    return cache(lambda claim: claim.check(claim, Context()))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a file run in one process, and so do all those that share `outcome_of`."""
    for item in items:
        group = "outcomes" if "outcome_of" in item.fixturenames else item.nodeid.split("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
