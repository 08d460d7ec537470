"""A paper's formulas, with the hypotheses in force at each, and whether its author marked it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.language.tex.hypotheses import Scope
from riskbounds.proofs.language.tex.macros import DEFINING, Expander, Macros, defined
from riskbounds.proofs.language.tex.tokens import (
    PARAGRAPH,
    Stream,
    Text,
    Token,
    Unreadable,
    tokens,
    words,
)

MOST_TOKENS, MOST_BYTES, DEEPEST_INPUT = 2_000_000, 4_000_000, 20

_COMMENT = re.compile(r"%+\s*riskbounds\s*:\s*(\w*)(.*)", re.IGNORECASE)
_CLOSING = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_DISPLAYS = re.compile(
    r"(equation|(fl)?align(at)?|gather|multline|(IEEE)?eqnarray|displaymath|d?math)\*?"
)
_SECTIONS = (r"\section", r"\chapter", r"\part", r"\appendix")
_INPUTS = {r"\input": ".tex", r"\include": ".tex", r"\subfile": ".tex", r"\usepackage": ".sty"}


@dataclass
class Written:
    """A formula of the paper. `fault` says why it cannot be read, if that is plain already."""

    opening: Token
    closing: str
    scope: Scope
    marked: bool
    found: list[Token] = field(default_factory=list)
    source: str = ""
    fault: Unreadable | None = None
    braces: int = 0

    @property
    def is_display(self) -> bool:
        return self.closing not in ("$", r"\)", "math")


class Document(NamedTuple):
    """The formulas that are marked or displayed, and the inputs that are no files."""

    formulas: list[Written]
    missing: list[tuple[Token, str]]


class _Walk:
    """Reads a paper from its start to its end, as TeX would."""

    def __init__(self, root: Path) -> None:
        self.folder, self.document = root.parent, Document([], [])
        self.macros: Macros = {}
        self.scope = self.preamble = Scope()
        self.groups: list[Macros] = []
        self.environments: list[Scope] = []
        self.mark: Token | None = None
        self.formula: Written | None = None
        self.reading: list[Path] = []
        self.work, self.ended = 0, False

    def file(self, path: Path) -> None:
        if path.resolve() in self.reading or len(self.reading) >= DEEPEST_INPUT:
            raise InputError(f"{path} inputs itself, or inputs nest over {DEEPEST_INPUT} deep.")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes, which is the limit.")
        self.reading.append(path.resolve())
        stream = Stream(tokens(Text(path.read_text("utf-8-sig", "replace"), str(path))))
        for token in self._expanded(stream):
            if isinstance(token, Token):
                self._take(token, stream)
            elif self.formula:
                self.formula.fault = self.formula.fault or token
            if self.ended:
                break
        self.reading.pop()

    def _expanded(self, stream: Stream) -> Iterator[Token | Unreadable]:
        expander = Expander(stream)
        while stream:
            token = stream.pop()
            self._count(1, token)
            if token.final or token.text not in self.macros:
                yield token
                continue
            if token.text.startswith(r"\begin{"):  # One of the author's, and still a scope.
                yield token._replace(final=True)
            elif token.text.startswith(r"\end{"):
                stream.push([token._replace(final=True)])
            try:
                more = expander.expand(token, self.macros[token.text])
            except Unreadable as fault:
                more = expander.given
                yield fault
            self._count(more, token)

    def _count(self, more: int, at: Token) -> None:
        self.work += more
        if self.work > MOST_TOKENS:
            raise InputError(f"{at.place}: the paper expands to more than {MOST_TOKENS:,} tokens.")

    def _take(self, token: Token, stream: Stream) -> None:
        text = token.text
        if text[0] == "%":
            self._comment(token)
        elif text in DEFINING:
            self.macros = self.macros | defined(text, stream, self.macros)
        elif text in _INPUTS:
            self._input(token, stream)
        elif self.formula:
            self._in_formula(self.formula, token, stream)
        elif text in _CLOSING:
            self._open(token, _CLOSING[text])
        elif text.startswith((r"\begin{", r"\end{")):
            self._environment(token, stream)
        elif text in ("{", r"\begingroup"):
            self.groups.append(self.macros)
        elif text in ("}", r"\endgroup") and self.groups:
            self.macros = self.groups.pop()
        elif text in _SECTIONS and not self.environments:
            self.scope = self.preamble
        elif text == r"\iffalse":
            stream.until(r"\fi", r"\else")

    def _comment(self, token: Token) -> None:
        if not (found := _COMMENT.match(token.text)):
            return
        command, rest = found[1].lower(), found[2].strip()
        if command not in ("given", "let", "check") or (command == "check") == bool(rest):
            raise InputError(
                f"{token.place}: the comment must be 'check', 'given HYPOTHESES' or "
                f"'let NAME = VALUE', but is {(found[1] + found[2]).strip()!r}."
            )
        if command == "check":
            if self.formula:
                self.formula.marked = True
            else:
                self.mark = token
            return
        part = Stream(tokens(Text(found[2])))
        part.left = [t._replace(within=token.within, start=token.start) for t in part.left]
        holder: _Walk | Written = self.formula or self
        try:
            written = list(self._expanded(part))
            if faults := [item for item in written if isinstance(item, Unreadable)]:
                raise faults[0]
            kept = [t for t in written if isinstance(t, Token) and t.text != "$"]
            holder.scope = holder.scope.after(command, kept or [token.as_(".")])
        except Unreadable as fault:
            holder.scope = replace(holder.scope, fault=holder.scope.fault or fault)

    def _input(self, token: Token, stream: Stream) -> None:
        suffix = _INPUTS[token.text]
        stream.option()
        is_braced, names = stream.peek() == "{", words(stream.argument())
        while (
            not is_braced
            and stream
            and len(stream.left[-1].text) == 1
            and not stream.left[-1].spaced
        ):
            names += stream.pop().text  # As plain TeX takes a name, up to a space.
        for name in names.split(",") if suffix == ".sty" else [names]:
            paths = (self.folder / f"{name.strip()}{end}" for end in (suffix, ""))
            if path := next(filter(os.path.isfile, paths), None):
                self.file(path)
            elif suffix == ".tex":
                self.document.missing.append((token, name))

    def _environment(self, token: Token, stream: Stream) -> None:
        command, _, name = token.text[:-1].partition("{")
        if name == "document":
            if len(self.reading) == 1:
                self.preamble, self.ended = self.scope, command == r"\end"
        elif command == r"\end":
            self.scope = self.environments.pop() if self.environments else self.scope
            self.macros = self.groups.pop() if self.groups else self.macros
        elif _DISPLAYS.fullmatch(name) and not token.final:
            if name.startswith(("alignat", "IEEE")):
                stream.argument()  # The columns.
            self._open(token, name)
        else:
            self.environments.append(self.scope)
            self.groups.append(self.macros)

    def _open(self, token: Token, closing: str) -> None:
        self.formula, self.mark = Written(token, closing, self.scope, bool(self.mark)), None

    def _in_formula(self, formula: Written, token: Token, stream: Stream) -> None:
        text = token.text
        formula.braces += (text == "{") - (text == "}")
        if text == "$$" and formula.closing == "$":
            stream.push([token.as_("$")._replace(start=token.start + 1)])
            text = "$"
        if text == rf"\end{{{formula.closing}}}" or (
            text == formula.closing and text[-1] in "$)]" and formula.braces <= 0
        ):
            self.close(token)
        elif text in (PARAGRAPH, r"\end{document}", *_SECTIONS):
            self.close(token, "the formula is never closed.")
            stream.push([token])
        else:
            formula.found.append(token)

    def close(self, token: Token | None, fault: str = "") -> None:
        """End the open formula at that token."""
        if formula := self.formula:
            opening = formula.opening
            if token and token.within is opening.within and not fault:
                formula.source = opening.within.source[opening.end : token.start].strip()
            formula.source = formula.source or words(formula.found[:200])
            if fault or not formula.found:
                formula.fault = formula.fault or Unreadable(
                    opening, fault or "the formula is empty."
                )
            if formula.marked or formula.is_display:
                self.document.formulas.append(formula)
        self.formula = None


def read(path: Path) -> Document:
    """Follow the paper's inputs and macros. TeX is never run."""
    walk = _Walk(path)
    walk.file(path)
    walk.close(None, "the formula is never closed.")
    if walk.mark:
        raise InputError(f"{walk.mark.place}: no formula follows this 'check'.")
    return walk.document
