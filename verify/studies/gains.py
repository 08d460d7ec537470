"""The table of printed against best constants, to which each source adds its rows."""

from collections.abc import Iterable

from riskbounds.proofs import Formula
from riskbounds.verify.records import Table

Row = tuple[str, str, str, str, Formula]
"""Where, which constant, its printed and best values as text, and the gain as a number."""


def gains_table(rows: Iterable[Row], caption: str) -> Table:
    """The report joins the sources' tables into one."""
    return Table(
        "Printed against best constants",
        ["Where", "Constant", "Printed", "Best", "Gain"],
        [[*cells, f"{float(gain):.3g}×"] for *cells, gain in rows],
        caption,
        headline=True,
    )
