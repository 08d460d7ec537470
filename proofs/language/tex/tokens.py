"""TeX's tokens, each of which knows where it stands."""

import re
import textwrap
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from riskbounds.estimators.core.errors import InputError

PARAGRAPH = r"\par"
_VERBATIM = re.compile(
    r"\\verb\*?([^a-zA-Z\s]).*?\1"
    r"|\\begin\{(verbatim\*?|Verbatim|lstlisting|minted|comment)\}(?s:.*?)(\\end\{\2\}|\Z)"
)


_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([\w*@ -]{1,40})\}")


class Text:
    """Some TeX, with the name of its file if it has one."""

    def __init__(self, source: str, file: str = "") -> None:
        self.source, self.file = source, file

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.source))]


class Token(NamedTuple):
    """A character, a command, a comment, or a \\begin or \\end with its name.

    What a macro gives stands where the macro does.

    `spaced` says that something parts it from the token before. A `final` one is no macro.
    `size` is the command that enlarged a delimiter.
    """

    text: str
    within: Text
    start: int
    end: int
    spaced: bool = False
    final: bool = False
    size: str = ""

    @property
    def line(self) -> int:
        return bisect(self.within.line_starts, self.start)

    @property
    def place(self) -> str:
        file = self.within.file
        return f"{file}, line {self.line}" if file else f"character {self.start + 1}"

    def as_(self, text: str) -> "Token":
        return self._replace(text=text)


class Unreadable(InputError):
    """TeX that has no meaning here, or more than one."""

    def __init__(self, at: Token, reason: str) -> None:
        super().__init__(f"{at.place}: {reason}")
        self.at, self.reason = at, reason

    def quoted(self) -> InputError:
        """The same error for a formula that is in no file, which it therefore shows."""
        source = textwrap.shorten(self.at.within.source, 200, placeholder=" ...")
        return InputError(f"'{source}', {self}")


def ambiguous(
    at: Token, written: str, one: str, other: str, remedy: str = "Write which."
) -> Unreadable:
    return Unreadable(at, f"{written} is ambiguous: it may be {one} or {other}. {remedy}")


def unclear_reach(at: Token, written: str, following: str) -> Unreadable:
    readings = f"one that takes in {following}", f"one that ends before {following}"
    return ambiguous(at, written, *readings, "Add brackets.")


def tokens(text: Text, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """The tokens of the text or of a part of it, leaving out whatever is set verbatim."""
    source = text.source[start:end]
    walker, position = LatexWalker(source, LatexContextDb()), 0
    state = walker.make_parsing_state()
    while True:
        # Most of a paper is letters, for which the walker is slow.
        while (letter := source[position : position + 1]).isalnum():
            first, position = start + position, position + 1
            yield Token(letter, text, first, first + 1, source[position - 2].isspace())
        try:
            token = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        position = token.pos + token.len
        if token.tok == "macro" and (verbatim := _VERBATIM.match(source, token.pos)):
            position = verbatim.end()
            continue
        word = {"macro": "\\", "comment": "%"}.get(token.tok, "") + token.arg
        if token.tok == "macro" and (environment := _ENVIRONMENT.match(source, token.pos)):
            word, position = rf"\{environment[1]}{{{environment[2]}}}", environment.end()
        elif word.isspace():
            word = PARAGRAPH
        elif word[1:].isspace() and token.tok == "macro":
            word = "\\ "
        first = start + token.pos
        yield Token(word, text, first, first + len(word), source[token.pos - 1].isspace())


def texts(*listed: str) -> set[str]:
    """The texts of some tokens, from lists with spaces between."""
    return {sign for some in listed for sign in some.split()}


def words(found: Iterable[Token]) -> str:
    """The tokens as they were typed."""
    return "".join(
        " " * token.spaced + token.text for token in found if token.text[0] != "%"
    ).strip()


class Stream:
    """Tokens from which arguments can be taken, and onto which more can be put."""

    def __init__(self, found: Iterable[Token]) -> None:
        self.left = list(found)[::-1]

    def __bool__(self) -> bool:
        return bool(self.left)

    def pop(self) -> Token:
        return self.left.pop()

    def push(self, found: list[Token]) -> None:
        self.left += reversed(found)

    def peek(self) -> str:
        """The next token's text, past any comments, or "" at the end."""
        while self.left and self.left[-1].text[0] == "%":
            self.left.pop()
        return self.left[-1].text if self.left else ""

    def skip(self, text: str) -> bool:
        """Drop the next token if it is this one. Comments before another one stay."""
        following = next((t.text for t in reversed(self.left) if t.text[0] != "%"), "")
        return following == text and bool(self.peek()) and bool(self.pop())

    def until(self, *closing: str) -> list[Token]:
        """The tokens before the first of `closing` outside braces, which is dropped."""
        found, depth = [], 0
        while self.left:
            token = self.pop()
            if not depth and token.text in closing:
                break
            depth += (token.text == "{") - (token.text == "}")
            found.append(token)
        return found

    def argument(self) -> list[Token]:
        if self.skip("{"):
            return self.until("}")
        return [self.pop()] if self.peek() else []

    def option(self) -> list[Token] | None:
        return self.until("]") if self.skip("[") else None
