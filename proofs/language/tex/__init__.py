"""TeX read as it is written. Nothing is evaluated, and what has two readings is refused.

A formula passes from `tokens` through `macros`, `tidying` and `layout` to its meaning, in `terms`,
`relations` and `hypotheses`. `documents` finds the formulas that an author has marked.
"""

from collections.abc import Sequence

from riskbounds.proofs.language.formulas import Formula


def tex(source: str, symbols: Sequence[Formula] = ()) -> Formula:
    r"""A formula or a relation, from its TeX. It serves wherever a sympy one does.

    A name means the symbol of that name among `symbols`, and otherwise a real number. A chain or a
    list of relations means all of them. Raises InputError on what is ambiguous or unknown.

    >>> tex(r"\frac{x}{x} \le 1")
    x/x <= 1
    """
    from riskbounds.proofs.language.tex.formula import read

    return read(source, symbols)
