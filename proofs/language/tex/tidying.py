"""From a formula's tokens to its statements: no spacing or labels, and one spelling for a sign."""

import re
from itertools import pairwise

from riskbounds.proofs.language.tex.tokens import Stream, Token, Unreadable, ambiguous, texts, words

GAP, NEW_ROW, CONDITION, AND, REMARK = r"\quad", "\\\\", r"\forall", r"\land", r"\remark"
EXACT = {"=", "<", ">", r"\le", r"\ge", r"\ne"}
ORDERS = {r"\lesssim", r"\gtrsim", r"\asymp"}
_VAGUE = texts(r"\approx \sim \simeq \ll \gg \to \propto \equiv := \subset \subseteq \notin")
RELATIONS = {*EXACT, *ORDERS, r"\in", *_VAGUE}
OPERATORS = {"+", "-", "/", r"\cdot", r"\wedge", r"\vee"}

_SAME = {
    r"\le": r"\leq \leqslant \leqq ≤",
    r"\ge": r"\geq \geqslant \geqq ≥",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    "-": "−",
    ":": r"\colon",
    ":=": r"\coloneqq \triangleq",
    "*": r"\ast",
    "|": r"\vert",
    r"\|": r"\Vert",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\cdot": r"\times \cdotp · ×",
    r"\to": r"\rightarrow \longrightarrow",
    r"\dots": r"\ldots \cdots \dotsc \dotsb",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\log": r"\ln",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline",
    r"\operatorname": r"\mathop",
    r"\mathbb": r"\mathbbm \mathds \Bbb",
    r"\boldsymbol": r"\bm \pmb",
    r"\text": r"\textrm \textup \textnormal \textit \mbox \hbox",
    GAP: r"\qquad \hfill",
    NEW_ROW: r"\cr",
}
_SPELLING = {other: usual for usual, others in _SAME.items() for other in others.split()}
_DIGRAPHS = {"<": r"\le", ">": r"\ge", ":": ":=", r"\not": r"\ne"}
_SWITCHES = {r"\rm": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}
_WIDE = {"\\ ", "~", r"\;", r"\enspace"}  # Two of these part things as a \quad does.
_UNSEEN = _WIDE | texts(
    r"\, \: \! \> \thinspace \displaystyle \textstyle \scriptstyle \limits \nolimits",
    r"\nonumber \notag \qedhere \allowbreak \displaybreak \ensuremath \xspace \mathrel",
    r"\mathbin \boxed \relax \protect \middle \par \lefteqn \MoveEqLeft \qed",
)
_WITH_UNSEEN_ARGUMENT = texts(
    r"\label \tag \hspace \vspace \phantom \hphantom \vphantom \color \textcolor \intertext"
)
_ENDINGS = (REMARK, GAP, "&", ".", ",", ";", r"\square", r"\blacksquare", r"\Box")
_ALIGNING = re.compile(r"\{(aligned|split|gathered|multlined|align\*?|equation\*?)\}")
_SIZED = re.compile(r"\\(left|right)|\\(?:big|Big|bigg|Bigg)([lrm]?)")
_CONDITION = re.compile(r"for( all| any| each| every)?|if|when(ever)?|where|provided( that)?|as")
# A remark that gives no reason, and may weaken the claim, is read like any other words.
_QUALIFYING = re.compile(
    r"(?!\s*(by|since|because|using|from|see)\b).*?\b(for|if|when(ever)?|where|provided|as"
    r"|assum\w+|suppos\w+|unless|except|mod(ulo)?|large|small|up to|eventually|approx\w*)\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"(?:is )?(?:sufficiently )?(large|small)( enough)?")


def _is_prose(letters: list[Token]) -> bool:
    """Whether a word in `\\text` is typed with a space beside it, as a name is not."""
    first, last, source = letters[0], letters[-1], letters[0].within.source
    beside = source[first.start - 1] + source[last.end : last.end + 1]
    is_typed = source[first.start : first.end] == first.text
    return words(letters) == "or" or (is_typed and any(map(str.isspace, beside)))


def _text(at: Token, inside: list[Token]) -> list[Token]:
    """What the words of a `\\text` stand for, around any formulas among them."""
    said = words(inside)
    if said.startswith("(") and said.endswith(")") and _QUALIFYING.match(said[1:]):
        inside = inside[1:-1]
    elif said.startswith(("(", "by ")):
        return [at.as_(REMARK)]
    stream, found = Stream(inside), []
    while stream:
        letters = stream.until("$", r"\(")
        said = " ".join(re.sub(r"\\[ ,;]|~", " ", words(letters)).split()).strip(" ,.;")
        if _CONDITION.fullmatch(said):
            found.append(at.as_(CONDITION))
        elif limit := _LIMIT.fullmatch(said):
            found += [at.as_(r"\to"), at.as_(r"\infty" if limit[1] == "large" else "0")]
        elif said == "and":
            found.append(at.as_(AND))
        elif said.isalpha() and not _is_prose(letters):
            found += map(at.as_, [r"\mathrm", "{", *said, "}"])
        elif said:
            found.append(at.as_(rf"\text{{{said}}}"))
        found += tidied(stream.until("$", r"\)"))
    return found


def _delimiter(sized: re.Match[str], stream: Stream) -> list[Token]:
    """The delimiter after a command that sizes it. A bar keeps the side that it was given."""
    side = (sized[1] or sized[2])[:1]
    for token in stream.argument():
        sign = _SPELLING.get(token.text, token.text)
        if side in ("l", "r") and sign in ("|", r"\|"):
            sign = rf"\{side}{'vert' if sign == '|' else 'Vert'}"
        return [] if sign == "." else [token._replace(text=sign, size=sized[0])]
    return []


def tidied(written: list[Token]) -> list[Token]:
    """The tokens that bear on the meaning."""
    stream, found = Stream(written), []
    while stream.peek():
        token = stream.pop()
        sign = _SPELLING.get(token.text, token.text)
        if sign in _WIDE and stream.peek() in _WIDE:
            found.append(token.as_(GAP))
        elif sign in _UNSEEN:
            stream.left[-1:] = [following._replace(spaced=True) for following in stream.left[-1:]]
        elif sign in _WITH_UNSEEN_ARGUMENT:
            stream.skip("*")
            stream.argument()
            found += [token.as_(GAP)] if sign == r"\hspace" else []
        elif sign.startswith((r"\begin{", r"\end{")):
            if not (token.final or _ALIGNING.search(sign)):
                raise Unreadable(token, f"{sign} is not something that the reader knows.")
        elif sized := _SIZED.fullmatch(sign):
            found += _delimiter(sized, stream)
        elif sign == r"\text":
            found += _text(token, stream.argument())
        elif sign in _DIGRAPHS and stream.skip("="):
            found.append(token.as_(_DIGRAPHS[sign]))
        elif sign in _SWITCHES and found and found[-1].text == "{":
            found.insert(-1, token.as_(_SWITCHES[sign]))
        elif sign in (r"\overset", r"\stackrel", r"\underset"):
            # A tag such as (a) changes nothing. Anything else may: an "=" under d, say.
            tag = words(stream.argument())
            is_tag = "(c)" in words(written) if tag == "(d)" else re.search(r"\(|ref", tag)
            found += [] if is_tag else [token]
        elif sign in (r"\underbrace", r"\overbrace"):
            inside = stream.argument()
            if stream.skip("_" if sign == r"\underbrace" else "^"):
                stream.argument()
            stream.push([token.as_("{"), *inside, token.as_("}")])
        else:
            if sign in (NEW_ROW, r"\operatorname"):
                stream.skip("*")
            if sign == NEW_ROW and stream.peek() == "[" and not stream.left[-1].spaced:
                stream.option()
            found.append(token.as_(sign))
    return _with_whole_numbers(found)


def _with_whole_numbers(found: list[Token]) -> list[Token]:
    """Without the commas of 10{,}000. Refuses x^23, 1e-3 and !=, which TeX takes apart."""
    signs = "".join(token.text if len(token.text) == 1 else "?" for token in found)
    for script in re.finditer(r"[_^]\d\d", signs):
        mark, first, second = list(script[0])
        if not found[script.end() - 1].spaced:
            readings = f"{mark}{{{first}{second}}}", f"{mark}{{{first}}} {second}"
            raise ambiguous(found[script.start()], script[0], *readings)
    for number in re.finditer(r"\de[-+]?\d", signs):
        if not any(token.spaced for token in found[number.start() + 1 : number.end()]):
            raise ambiguous(found[number.start()], number[0], "a power of ten", "a term with e")
    for pair in re.finditer("!=", signs):
        if found[pair.start()].spaced and not found[pair.start() + 1].spaced:
            raise ambiguous(found[pair.start()], "!=", r"\ne", "a factorial before =")
    for comma in reversed(list(re.finditer(r"(?<=\d)\{,\}\d", signs))):
        found[comma.start() : comma.end()] = [found[comma.end() - 1]._replace(spaced=True)]
    return found


def _rows(found: list[Token]) -> list[list[Token]]:
    """The lines of a display, each without the remark and the punctuation at its end."""
    rows: list[list[Token]] = [[]]
    for token in found:
        if token.text == NEW_ROW:
            rows.append([])
        else:
            rows[-1].append(token)
    for row in rows:
        while row and row[-1].text in _ENDINGS:
            row.pop()
    return [row for row in rows if row]


def _relates(found: list[Token]) -> bool:
    depth = 0
    for token in found:
        depth += (token.text in ("{", "(", "[", r"\{")) - (token.text in ("}", ")", "]", r"\}"))
        if depth <= 0 and token.text in RELATIONS:
            return True
    return False


def _continues(before: list[Token], row: list[Token]) -> bool:
    first = next((token for token in row if token.text not in ("&", GAP, "{", "}")), row[0])
    if not _relates(before) or before[-1].text in (*RELATIONS, *OPERATORS):
        return True
    if first.text == "-" and _relates(row):
        if not any(token.text == "&" for token in row[row.index(first) :]):
            raise ambiguous(
                first, "A line that starts with -", "a new statement", "more of the last"
            )
        return False
    return first.text in (*RELATIONS, *OPERATORS, CONDITION)


def _without_gaps(found: list[Token]) -> list[Token]:
    """A gap stays only between two things that might be separate statements."""
    joining = {*RELATIONS, *OPERATORS, CONDITION, AND, ",", ";", "{", "}", GAP, "&", NEW_ROW}
    kept: list[Token] = []
    for token, following in pairwise([*found, found[-1]]):
        if token.text not in (GAP, "&"):
            kept.append(token)
        elif kept and kept[-1].text not in joining - {"}"}:
            kept += [] if following.text in joining - {"-"} else [token.as_(GAP)]
    return [token for token in kept if token.text != NEW_ROW]


def statements(written: list[Token]) -> list[list[Token]]:
    """The separate statements of a formula. A chain over several lines is one."""
    found: list[list[Token]] = []
    for row in _rows(tidied(written)):
        if found and _continues(found[-1], row):
            found[-1] += [row[0].as_(NEW_ROW), *row]
        else:
            found.append(row)
    if not found and written:
        raise Unreadable(written[0], "the formula is empty.")
    return [_without_gaps(statement) for statement in found]
