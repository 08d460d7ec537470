"""An author's macros: their definitions and their expansion, within limits."""

from typing import NamedTuple

from riskbounds.proofs.language.tex.tokens import Stream, Text, Token, Unreadable, tokens, words

MOST_TOKENS = 20_000
"""What one use of a macro may expand to, with all that it calls. That bounds their depth too."""

_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_DEFS = (r"\def", r"\gdef")
_ENVIRONMENTS = (r"\newenvironment", r"\renewenvironment")
_BEYOND = (r"\edef", r"\xdef", r"\NewDocumentCommand", r"\RenewDocumentCommand")
_OTHERS = (r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter")
DEFINING = {*_COMMANDS, *_DEFS, *_ENVIRONMENTS, *_BEYOND, *_OTHERS}


class Macro(NamedTuple):
    """`default` is the first argument's, if that is optional. Without a body it cannot be used."""

    body: list[Token] | None
    arguments: int = 0
    default: list[Token] | None = None
    starred: bool = False


Macros = dict[str, Macro]


def _typed(source: str) -> list[Token]:
    return list(tokens(Text(source)))


def _signature(stream: Stream) -> Macro:
    count, default = words(stream.option() or []) or "0", stream.option()
    body = stream.argument()
    return Macro(body, int(count), default) if count in set("0123456789") else Macro(None)


def defined(command: str, stream: Stream, known: Macros) -> Macros:
    """What the definition that `command` begins defines. It is taken from the stream."""
    starred = stream.skip("*")
    name = words(stream.argument())
    if command in _COMMANDS:
        macro = _signature(stream)
        return {} if command == r"\providecommand" and name in known else {name: macro}
    if command in _ENVIRONMENTS:
        return {
            rf"\begin{{{name}}}": _signature(stream),
            rf"\end{{{name}}}": Macro(stream.argument()),
        }
    if command in _DEFS:
        parameters = words(stream.until("{"))
        count, body = len(parameters) // 2, stream.until("}")
        is_plain = parameters == "#1#2#3#4#5#6#7#8#9"[: 2 * count]
        return {name: Macro(body if is_plain else None, count * is_plain)}
    if command == r"\let":
        stream.skip("=")
        old = [token._replace(final=True) for token in stream.argument()]
        return {name: known.get(words(old), Macro(old))}
    if command == r"\DeclareMathOperator":
        opening = _typed(r"\operatorname*{" if starred else r"\operatorname{")
        return {name: Macro([*opening, *stream.argument(), *_typed("}")])}
    if command == r"\DeclarePairedDelimiter":
        left, right = stream.argument(), stream.argument()
        body = [*_typed(r"\left"), *left, *_typed(r"#1\right"), *right]
        return {name: Macro(body, 1, starred=True)}
    return {name: Macro(None)}


def _expansion(use: Token, macro: Macro, stream: Stream) -> list[Token]:
    if macro.body is None:
        raise Unreadable(use, f"{use.text} is defined in a way that only TeX can follow.")
    if macro.starred and not stream.skip("*"):
        stream.option()  # The size of the delimiters.
    values = []
    if macro.default is not None:
        given = stream.option()
        values.append(_at(use, macro.default) if given is None else given)
    values += [stream.argument() for _ in range(macro.arguments - len(values))]
    by_number = {str(number): value for number, value in enumerate(values, 1)}
    found: list[Token] = []
    body = iter(_at(use, macro.body))
    for token in body:
        if token.text == "#":
            token = next(body, token)
            found += _parted(by_number.get(token.text, [token]))
        else:
            found.append(token)
        if len(found) > MOST_TOKENS:
            break
    return _parted(found)


def _at(use: Token, body: list[Token]) -> list[Token]:
    return [token._replace(within=use.within, start=use.start, end=use.end) for token in body]


def _parted(found: list[Token]) -> list[Token]:
    """Digits from two macros are not one number."""
    return [token._replace(spaced=True) for token in found[:1]] + found[1:]


class Expander:
    """Replaces each use of a macro in a stream by what it stands for."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._untouched = len(stream.left)  # How many tokens remain that no macro gave.
        self.given = 0

    def expand(self, use: Token, macro: Macro) -> int:
        """Gives the number of tokens that it put on the stream."""
        left = self.stream.left
        if len(left) < self._untouched:
            self.given = 0
        found = _expansion(use, macro, self.stream)
        self._untouched = min(self._untouched, len(left))
        self.given += len(found) + 1
        if self.given > MOST_TOKENS:
            del left[self._untouched :]
            raise Unreadable(use, f"{use.text} expands to more than {MOST_TOKENS:,} tokens.")
        self.stream.push(found)
        return len(found)
