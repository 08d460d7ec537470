"""Statements as data, and the checkers that decide them."""

from riskbounds.proofs.checkers import (
    Cited,
    Equals,
    Examples,
    Follows,
    Holds,
    RoundsTo,
)
from riskbounds.proofs.claims import Checker, Claim, Context, Definition, Outcome, Source
from riskbounds.proofs.language.formulas import (
    Formula,
    counting,
    eq,
    ge,
    gt,
    kept,
    le,
    lt,
    nonnegative,
    positive,
    quantity,
    real,
    substitute,
    unspecified,
    value_of,
)
from riskbounds.proofs.language.tex import tex
from riskbounds.proofs.solutions import Minimises, Solves

__all__ = [
    "Checker",
    "Cited",
    "Claim",
    "Context",
    "Definition",
    "Equals",
    "Examples",
    "Follows",
    "Formula",
    "Holds",
    "Minimises",
    "Outcome",
    "RoundsTo",
    "Solves",
    "Source",
    "counting",
    "eq",
    "ge",
    "gt",
    "kept",
    "le",
    "lt",
    "nonnegative",
    "positive",
    "quantity",
    "real",
    "substitute",
    "tex",
    "unspecified",
    "value_of",
]
