"""One self-contained HTML page for any result."""

import re
from itertools import count
from typing import Any

import jinja2
from markupsafe import Markup, escape

from riskbounds.reports.cells import fits_a_phone, numeric_columns, table_text
from riskbounds.reports.figures import draw
from riskbounds.reports.files import command_of
from riskbounds.reports.readout import readout
from riskbounds.reports.text import one_line, visible
from riskbounds.verify.records import AuditResult, BoundRecord, Figure, Result, SimulateResult

MAX_ROWS = 500
_VALUES = {
    "fit": "fitted.csv has the fit and its band at every row.",
    "compare": "curves.csv has both curves and bands in full, and draws.nc the posterior draws.",
}


def page(result: Result) -> str:
    """The report. Only an audit's text may hold `$...$` mathematics; all other text is literal.

    Args:
        result: What a command returned, or what `decode` read.

    Returns:
        One HTML page that works offline.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("riskbounds.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    numbers = count()
    environment.globals |= {
        "draw": lambda figure: draw(figure, f"figure-{next(numbers)}"),
        "fits_a_phone": fits_a_phone,
        "numeric_columns": numeric_columns,
        "table_text": table_text,
        "max_rows": MAX_ROWS,
    }
    environment.tests["figure"] = lambda exhibit: isinstance(exhibit, Figure)
    environment.filters |= {
        "option": _option,
        "plain": one_line,
        **dict.fromkeys(["prose", "linked"], _literal),
    }
    if isinstance(result, SimulateResult) and (result.bounds or result.known_bounds):
        from riskbounds.reports.maths import formula

        environment.filters["formula"] = formula
        bounds: dict[str, list[BoundRecord]] = {}
        for record in (*result.bounds, *result.known_bounds):
            bounds.setdefault(record.name, []).append(record)
        template = environment.get_template("simulate.html")
        return visible(template.render(result=result, bounds=bounds))
    if command_of(result) in _VALUES and any(isinstance(e, Figure) for e in result.exhibits[:1]):
        where = "In brackets, the 95% interval for the curve."
        if "table" in result.options:  # The command line made it, and saved its files.
            where += f" {_VALUES[command_of(result)]} For other rows, use riskbounds predict."
        template = environment.get_template("curve.html")
        return visible(template.render(result=result, readout=readout, where=where))
    if not isinstance(result, AuditResult):
        return visible(environment.get_template("page.html").render(result=result))

    from riskbounds.reports import findings, links, maths

    environment.filters |= {"prose": maths.prose, "formula": maths.formula, "plain": maths.plain}
    environment.filters["linked"] = links.Links(result)
    html = environment.get_template("audit.html").render(
        result=result,
        findings=findings.Findings(result),
        verdicts=findings.VERDICTS,
        origins=findings.ORIGINS,
        heading=findings.heading,
        witness=findings.witness,
    )
    return visible(html)


def _literal(text: str) -> Markup:
    """HTML for plain text, in which a date does not break at its hyphens."""
    date = r"\b\d{4}(?:-\d\d){1,2}"
    return Markup(re.sub(date, r'<span class="whole">\g<0></span>', str(escape(one_line(text)))))


def _option(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_option, value))
    return "none" if value is None else one_line(str(value))
