"""One self-contained HTML page for any result."""

from html import escape

from riskbounds.verify.records import Result


def page(result: Result) -> str:
    return f"<!doctype html><h1>{escape(result.title)}</h1><p>{escape(result.conclusion)}</p>"
