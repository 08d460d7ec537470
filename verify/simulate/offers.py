"""The bounds that sources offer for a simulated problem.

A source that has any defines `offer(problem, tallies, kinds)` in the module `offer` of its studies.
`kinds` gives each estimator's name in the registry, or None for a user's own.
"""

import pkgutil
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from riskbounds.verify import engine, studies
from riskbounds.verify.records import Table
from riskbounds.verify.simulate.bounds import Bound
from riskbounds.verify.simulate.problems import Regression

Tallies = dict[int, engine.Tally]


class Offer(NamedTuple):
    """A note on which hypotheses are met; the bounds that then apply, and their details."""

    note: str
    bounds: Sequence[Bound] = ()
    tables: Sequence[Table] = ()


def offers(problem: Regression, tallies: Tallies, kinds: Mapping[str, str | None]) -> list[Offer]:
    sources = pkgutil.iter_modules(studies.__path__, f"{studies.__name__}.")
    modules = (f"{source.name}.offer" for source in sources if source.ispkg)
    return [import_module(m).offer(problem, tallies, kinds) for m in modules if find_spec(m)]
