"""The files that a result is saved as."""

from riskbounds.verify.records import AuditResult, Result, encode

RESULT = "result.json"
REPORT = "report.html"
ERRATA = ("errata.md", "errata.tex")


def command_of(result: Result) -> str:
    return str(result.__struct_config__.tag)


def file_names(command: str) -> list[str]:
    """The names that `files` will give, known before the work starts."""
    return [REPORT, RESULT, *(ERRATA if command == "audit" else ())]


def files(result: Result) -> dict[str, str | bytes]:
    """Each file's name and content."""
    from riskbounds.reports.page import page

    contents: dict[str, str | bytes] = {REPORT: page(result), RESULT: encode(result)}
    if isinstance(result, AuditResult):
        from riskbounds.reports.errata import errata_latex, errata_markdown

        contents |= zip(ERRATA, (errata_markdown(result), errata_latex(result)), strict=True)
    return contents
