"""The claims that were read from TeX, a line each, as a linter would list them."""

from collections.abc import Iterator

from riskbounds.reports.text import one_line
from riskbounds.verify.records import AuditResult


def lines(result: AuditResult) -> Iterator[str]:
    """Plain text, such as 'paper.tex:42: refuted at n = 1: 0.5 > 0'."""
    for claim in result.claims:
        if claim.written is None:
            continue
        finding = claim.finding
        if "$" in finding:  # The import is a large part of a quick check's time.
            from riskbounds.reports.maths import plain

            finding = plain(finding)
        where = f"{claim.file}:{claim.line}: " if claim.file else f"{claim.written}: "
        is_alone = not claim.file and len(result.claims) == 1
        yield one_line(f"{'' if is_alone else where}{claim.verdict}{finding}")
