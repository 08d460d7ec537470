"""A user's formula as a reader would write it: in TeX, and in plain characters for labels."""

import re

from riskbounds.verify.simulate.formulas import Formula

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_WORDS = {"pi": r"\pi ", "sigma": r"\sigma ", "always": r"\text{otherwise}"}
_BETWEEN = {"add": "+", "sub": "-", "beside": r"\,", "mul": r"\cdot", "and": r"\text{ and }"}
_BETWEEN |= {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_AROUND = {
    "group": r"\left( {} \right)",
    "abs": r"\left| {} \right|",
    "floor": r"\left\lfloor {} \right\rfloor",
    "ceil": r"\left\lceil {} \right\rceil",
    "sqrt": r"\sqrt{{{}}}",
    "log2": r"\log_2 \left( {} \right)",
    "log10": r"\log_{{10}} \left( {} \right)",
    "logarithm": r"\log_{{{1}}} \left( {0} \right)",
}


def neat(text: str) -> str:
    """The formula in spellings that are easier on the eye, and that read back the same.

    >>> neat("2*x**2 - sin(pi*x)**2.5")
    '2·x² − sin(π·x)^2.5'
    """
    text = re.sub(r"\s*\*\*\s*", "^", " ".join(text.split()))
    text = re.sub(r"\^([0-9]++)(?![.eE⁰¹²³⁴-⁹⁻]|\s*\^)", lambda m: m[1].translate(_RAISED), text)
    text = re.sub(r"(?<![\w.])pi(?![A-Za-z0-9_])", "π", text).replace("sigma", "σ")
    return text.replace("*", "·").replace("-", "−")


def as_tex(formula: Formula) -> str:
    r"""The formula in TeX, with the brackets that were typed, less those that layout replaces.

    >>> from riskbounds.verify.simulate.formulas import read
    >>> print(as_tex(read("C*(sigma/n)**(4/5)", "it", ("n", "sigma", "C"))))
    C \, {\left( \frac{\sigma }{n} \right)}^{4/5}
    """
    head, arguments = formula
    if not arguments:
        return _WORDS.get(head) or re.sub(r"(?<=[0-9.])[eE]\+?(.*)", r" \\times 10^{\1}", head)
    parts = list(map(_factor if head in ("mul", "beside") else as_tex, arguments))
    bare = [as_tex(_ungrouped(argument)) for argument in arguments]
    if head == "mul" and not re.match(r"[{0-9.]|\\frac", parts[1].lstrip("{") or "0"):
        head = "beside"
    if head == "div":
        return rf"\frac{{{bare[0]}}}{{{bare[1]}}}"
    if head == "pow":
        power = re.sub(r"^(-?)\\frac\{(-?\w+)\}\{(\w+)\}$", r"\1\2/\3", bare[1])
        return f"{{{_base(arguments[0])}}}^{{{power}}}"
    if head == "neg":
        return f"-{_factor(arguments[0])}"
    if head in _BETWEEN:
        return f" {_BETWEEN[head]} ".join(parts)
    call = rf"\operatorname{{{head}}} \left( {', '.join(bare)} \right)"
    return _AROUND[head].format(*bare) if head in _AROUND else call


def _ungrouped(formula: Formula) -> Formula:
    return formula.arguments[0] if formula.head == "group" else formula


def _factor(formula: Formula) -> str:
    return as_tex(Formula("group", (formula,)) if formula.head == "neg" else formula)


def _base(formula: Formula) -> str:
    """Bracketed, unless it is one symbol or has brackets of its own: log(n)² has two readings."""
    tex = as_tex(formula)
    plain = formula.head in ("group", "abs") or not (formula.arguments or "times" in tex)
    return tex if plain else _AROUND["group"].format(tex)
