"""The files that a result is saved as."""

from riskbounds.verify.records import Result, encode

RESULT = "result.json"
REPORT = "report.html"


def command_of(result: Result) -> str:
    return str(result.__struct_config__.tag)


def file_names(command: str) -> list[str]:
    """The names that `files` will give, known before the work starts."""
    return [REPORT, RESULT]


def files(result: Result) -> dict[str, str | bytes]:
    """Each file's name and content."""
    from riskbounds.reports.page import page

    return {REPORT: page(result), RESULT: encode(result)}
