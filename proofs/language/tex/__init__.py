"""TeX read as it is written. Nothing is evaluated, and what has two readings is refused.

A formula passes from `tokens` through `macros`, `tidying` and `layout` to its meaning, in `terms`,
`relations` and `hypotheses`. `documents` finds the formulas that an author has marked.
"""

from collections.abc import Sequence

from riskbounds.proofs.language.formulas import Formula


def tex(source: str, symbols: Sequence[Formula] = ()) -> Formula:
    r"""A formula or a relation, from its TeX. It serves wherever a sympy one does.

    Args:
        source: The TeX. A chain or a list of relations means all of them.
        symbols: What the names mean. Any other name is a real number.

    Returns:
        The sympy expression or relation, unevaluated.

    Raises:
        InputError, on what is ambiguous or unknown. docs/reference/tex.md has the grammar.

    >>> tex(r"\frac{x}{x} \le 1")
    x/x <= 1
    """
    from riskbounds.proofs.language.tex.formula import read

    return read(source, symbols)
