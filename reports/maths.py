"""TeX as MathML for the page, and as plain text for the terminal.

The converter's tree is written out here, with its text escaped and only harmless attributes, so
that no formula can put markup or a link on the page. The same pass mends what browsers' MathML
Core lays out badly.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

# As in pandoc, "$5 and $10" is not mathematics.
_INLINE = re.compile(r"(?<!\\)\$(?=\S)((?:\\.|[^$\\])+?)(?<=\S)\$(?!\d)|(?<!\\)\$( [^$]+? )\$")
_ATTRIBUTES = {
    *("accent", "displaystyle", "fence", "form", "linethickness", "lspace", "mathvariant"),
    *("maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width"),
}
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "script": "SCRIPT",
}
_ACCENTS = {"^": "ˆ", "~": "˜"}
_COMBINING = {"ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "―": "\u0304", "˙": "\u0307"}
_RELATIONS = set("=≠<>≤≥⩽⩾≈≍≲≳∼∈⊂⊆→⇒⇔⟹⟺∧∨")
_PRIMES = ("′", "″", "‴")
_OPENING = set("([{|‖⌈⌊")
_SCRIPTED = {"msub", "msup", "msubsup", "munder", "munderover"}
_RAISED = dict(zip("0123456789+−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", strict=True))
_LOWERED = dict(zip("0123456789in", "₀₁₂₃₄₅₆₇₈₉ᵢₙ", strict=True))


def split(text: str) -> Iterator[tuple[str, str | None]]:
    """Prose in pieces: some words, then the TeX of the `$...$` after them, if any."""
    start = 0
    for found in _INLINE.finditer(text):
        yield text[start : found.start()].replace(r"\$", "$"), (found[1] or found[2]).strip()
        start = found.end()
    yield text[start:].replace(r"\$", "$"), None


def prose(text: str) -> Markup:
    """HTML for words with `$...$` mathematics."""
    pieces = (escape(words) + (formula(tex) if tex else "") for words, tex in split(text))
    # Punctuation stays on the line of the formula before it.
    ending = r"<math(?:(?!</math>).)*</math>[.,;:)\xa0]+"
    return Markup(re.sub(ending, r'<span class="whole">\g<0></span>', "".join(pieces)))


@cache
def formula(tex: str, display: bool = False) -> Markup:
    """HTML for a formula, in pieces between which a narrow screen may break the line."""
    tree = _parse(tex)
    if tree is None:
        return Markup('<code class="tex">{}</code>').format(tex)
    pieces, depth, bars = [""], 0, 0
    for node in _spaced(tree):
        # A closing bracket may carry a script. A line never breaks between brackets or bars.
        sign = (node[0] if node.tag in _SCRIPTED and len(node) else node).text
        depth = max(0, depth + (sign in set("([{⌈⌊⟨")) - (sign in set(")]}⌉⌋⟩")))
        bars += sign in ("|", "‖") and not depth
        is_inside = depth > 0 or (bars % 2 == 1 and node.text not in _RELATIONS)
        is_sign = node.tag == "mo" and node.text in {*_RELATIONS, "+", "−"}
        breaks = is_sign and pieces[-1] and not is_inside
        if breaks:
            node.set("form", "infix")
        pieces[-1] += _html(node)
        if breaks or (node.tag == "mspace" and node.get("width", "").startswith(("1", "2"))):
            pieces.append("")
    style = ' displaystyle="true"' if display else ""
    return Markup("<wbr>".join(f"<math{style}>{piece}</math>" for piece in pieces if piece))


def plain(text: str) -> str:
    r"""Words with their `$...$` mathematics in plain characters.

    >>> plain(r"So $\epsilon_0 \le \frac{\kappa^2}{\sqrt{8 n}}$.")
    'So ϵ₀ ≤ κ²/√(8n).'
    """
    pieces = []
    for words, tex in split(text):
        tree = _parse(tex) if tex else None
        pieces += [words, " ".join(_plain(tree).split()) if tree is not None else tex or ""]
    return "".join(pieces)


def _parse(tex: str) -> Element | None:
    # Braces round one letter make the converter forget that it is upright.
    tex = re.sub(r"\\mathrm\{(\w)\}", r"\\text{\1}", tex)
    tex = re.sub(r"\\(mathrm|operatorname)\{([A-Za-z]{2,})\}", r"\\operatorname{\2}", tex)
    tex = re.sub(r"\\arg(?![a-z])", r"\\operatorname{arg}", tex)  # The converter lacks it.
    try:
        tree: Element = convert_to_element(tex)[0]
    except Exception:  # The converter's errors share no other base class.
        return None
    for node in tree.iter():
        node.text = unescape(node.text or "")
        if (alphabet := _ALPHABETS.get(node.get("mathvariant", ""))) and node.text:
            node.text = "".join(_styled(letter, alphabet) for letter in node.text)
        if node.tag == "mo" and len(node.text) > 1 and node.text.isalpha():
            node.tag = "mi"  # A name such as "min": `_spaced` gives it room.
        if node.tag == "mo" and node.text in ("|", "‖", "/"):
            node.attrib |= {"lspace": "0", "rspace": "0"}
    for node in tree.iter("mover"):
        if len(node) == 2 and node[1].text in (*_ACCENTS, *_COMBINING):
            node[1].text = _ACCENTS.get(node[1].text or "", node[1].text)
            node.set("accent", "true")
    for node in list(tree.iter()):
        # Browsers leave room for a bracket's widest form, even where it need not grow.
        if node.tag == "mrow" and not any(_is_tall(inner) for inner in node.iter()):
            for fence in node.findall("mo[@fence='true']"):
                fence.set("stretchy", "false")
        # The font's primes are raised already, and would be raised and shrunk a second time.
        if node.tag in ("msup", "msubsup") and "".join(node[-1].itertext()) in _PRIMES:
            primed = Element("mrow")
            primed.extend([node[0], node[-1]])
            node.tag, node[:] = "msub" if len(node) == 3 else "mrow", [primed, *node[1:-1]]
    return tree


def _is_tall(node: Element) -> bool:
    return node.tag in ("mfrac", "mtable", "msqrt", "mroot") or node.text in ("∑", "∫", "∏")


def _styled(letter: str, alphabet: str) -> str:
    name = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    older = alphabet.replace("FRAKTUR", "BLACK-LETTER")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{older} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter


def _spaced(row: Element) -> Iterator[Element]:
    """A row's children, with TeX's thin space beside names such as log, and unary signs tight."""
    for i, node in enumerate(row):
        before = row[i - 1] if i else None
        if before is not None and "mo" not in (before.tag, node.tag):
            opens = "".join(node.itertext())[:1] in _OPENING
            if _is_name(node) or (_is_name(before) and not opens):
                yield Element("mspace", width="0.167em")
        if node.text in ("−", "+") and before is not None and before.tag == "mo":
            node.attrib |= {} if before.text in set(")]}|‖!⌉⌋") else {"lspace": "0", "rspace": "0"}
        yield node


def _is_name(node: Element) -> bool:
    base = node[0] if node.tag in _SCRIPTED and len(node) else node
    return base.tag == "mi" and len(base.text or "") > 1


def _html(node: Element) -> str:
    tag = node.tag if re.fullmatch("m[a-z]+", node.tag) else "mrow"
    pairs = "".join(
        f' {key}="{escape(value)}"' for key, value in node.items() if key in _ATTRIBUTES
    )
    children = _spaced(node) if tag in ("mrow", "mtd") else node
    return f"<{tag}{pairs}>{escape(node.text or '')}{''.join(map(_html, children))}</{tag}>"


def _plain(node: Element) -> str:
    parts = [_plain(child) for child in (_spaced(node) if node.tag == "mrow" else node)]
    match node.tag, parts:
        case "mfrac", [top, bottom] if node.get("linethickness") == "0":
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            return f"{_grouped(top, factors=True)}/{_grouped(bottom)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case "mroot", [base, index]:
            return f"{_grouped(base)}^(1/{index})"
        case "mover", [base, accent] if accent in _COMBINING:
            return base + _COMBINING[accent]
        case "msup" | "mover", [base, power]:
            return base + _script(power, "^", _RAISED)
        case "msub" | "munder", [base, index]:
            return base + _script(index, "_", _LOWERED)
        case "msubsup" | "munderover", [base, index, power]:
            return base + _script(index, "_", _LOWERED) + _script(power, "^", _RAISED)
        case "mspace", _:
            return " "
        case "mtable" | "mtr", _:
            return ("; " if node.tag == "mtable" else " ").join(parts)
        case "mrow", _:
            return _product(list(_spaced(node)), parts)
    text = node.text or ""
    if node.tag == "mo" and text in _RELATIONS:
        return f" {text} "
    return text + " " * (text == ",") + "".join(parts)


def _product(nodes: list[Element], parts: list[str]) -> str:
    """A row, with brackets round each fraction that stands beside a factor."""
    factor = [False, *(node.tag != "mo" or node.text == "/" for node in nodes), False]
    return "".join(
        f"({part})" if node.tag == "mfrac" and (factor[i] or factor[i + 2]) else part
        for i, (node, part) in enumerate(zip(nodes, parts, strict=True))
    )


def _grouped(text: str, factors: bool = False) -> str:
    whole = r"[^+−/ ]+" if factors else r"[\d.]+|√?\D[₀-₉ᵢₙ⁰¹²³⁴-⁹]*|√?\([^()]*\)"
    return text if re.fullmatch(whole, text) else f"({text})"


def _script(text: str, mark: str, small: dict[str, str]) -> str:
    if set(text) <= small.keys():
        return "".join(map(small.__getitem__, text))
    return text if text == "*" else mark + _grouped(text)
