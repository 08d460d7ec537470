"""A claim is data: a statement as printed, what it rests on, and how to check it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.language.domains import certainly, defined
from riskbounds.proofs.language.formulas import (
    Formula,
    Hidden,
    Point,
    Quantity,
    Statement,
    Unspecified,
    declared,
    exact,
    ge,
    substitute,
    symbols_of,
)
from riskbounds.proofs.language.typesetting import tex

Verdict = Literal["proved", "derived", "supported", "refuted", "cited", "open"]
_ID = re.compile(r"[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)+")


class OutOfTime(BaseException):
    """Raised within a check when its time is up, so that it can report what it has found."""


@dataclass(frozen=True)
class Context:
    """How a check should run. `alpha` is one simulated claim's share of the false alarms."""

    depth: Literal["quick", "full"] = "quick"
    seed: int = 0
    jobs: int = 1
    alpha: float = 1e-4


@dataclass(frozen=True)
class Outcome:
    """What one check found, before the claim's premises are taken into account.

    Each step is a sentence and a formula (or None). `broken` is the statement that the witness
    breaks, so that it can be replayed. `exhibits` are figures and tables of `verify.records`.
    """

    verdict: Verdict
    evidence: str
    _: KW_ONLY
    derived: Formula = None
    steps: Sequence[tuple[str, Formula]] = ()
    witness: Point | None = None
    broken: Statement | None = None
    exhibits: Sequence[Any] = ()


class Checker(Protocol):
    """Decides a claim. A plain function will do; see `Check` for one that has more to declare."""

    def __call__(self, claim: "Claim", context: Context, /) -> Outcome: ...


class Check:
    """The base of a checker that draws on the statements of other claims, or that simulates."""

    using: Sequence["Instance"] = ()
    simulates = False


class Instance(NamedTuple):
    """A claim's statement at particular values, for use in a later proof."""

    claim: "Claim"
    statement: Formula


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement to be checked. Prose may hold `$...$` mathematics.

    Attributes:
        id: `<source>/<place>` with an optional `/<part>`, in lower case.
        text: What is claimed, in a sentence.
        printed: The formula or relation as its source gives it; a `Decimal` for rounded digits.
        check: What computes the verdict.
        given: The hypotheses, beyond the declarations of the symbols.
        lead: TeX set before the formula, such as `r"\\epsilon_0 ="`.
        uses: The claims (or their ids) that the proof rests on.
        assumes: The prose arguments that the proof rests on.
        repair: The corrected claim, on which later proofs rest if this one is refuted.
        negation: A claim that contradicts this one, and refutes it once proved or derived.
        supports: The claims to which this finite statement lends support, or denies it.
        origin: The source prints it, its text lacks it, a proof needs it, or the audit adds it.
        consequence: If refuted: a theorem must change, a proof has a gap, or it is a slip.
        effect: That consequence, in a sentence.
        place: Where the source says it. By default it is read off the id.

    >>> from riskbounds.proofs import Context, Holds, positive
    >>> a, b = positive("a b")
    >>> claim = Claim("demo/means", "AM-GM.", printed=(a + b) ** 2 >= 4 * a * b, check=Holds())
    >>> claim.check(claim, Context()).verdict
    'proved'
    """

    id: str
    text: str
    printed: Formula = None
    _: KW_ONLY
    check: Checker
    given: Sequence[Formula] = ()
    lead: str = ""
    uses: Sequence["Claim | str"] = ()
    assumes: Sequence[str] = ()
    repair: "Claim | str | None" = None
    negation: "Claim | str | None" = None
    supports: Sequence["Claim | str"] = ()
    origin: Literal["printed", "reconstructed", "implicit", "added"] = "printed"
    consequence: Literal["theorem", "proof", "slip"] | None = None
    effect: str = ""
    place: str = ""
    shown: Statement = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id):
            raise InputError(
                f"a claim's id must look like 'source/place' in lower case, but is {self.id!r}."
            )
        for name in ("given", "uses", "assumes", "supports"):
            if not isinstance(getattr(self, name), list | tuple):
                raise InputError(f"{self.id}: {name} must be a list. Put it in square brackets.")
        if any(isinstance(hypothesis, bool) for hypothesis in self.given):
            raise InputError(
                f"{self.id}: a hypothesis must be a relation, but Python reduced one to True or "
                "False. Write sympy.Ne(a, b) for a != b, and eq(a, b) for a == b."
            )
        if isinstance(self.check, type) or not callable(self.check):
            raise InputError(
                f"{self.id}: check must be a checker such as Holds(), with its brackets, "
                f"but is {self.check!r}."
            )
        given, printed = tuple(self.given), self.printed
        object.__setattr__(self, "printed", exact(printed))
        object.__setattr__(self, "given", tuple(map(exact, given)))
        if any(hypothesis.has(Hidden) for hypothesis in self.given):
            raise InputError(
                f"{self.id}: an order relation cannot be a hypothesis, as its constant is not the "
                "claim's to choose. Write a <= K * b with a positive K, on which C may depend."
            )
        formulas = [f for f in (*self.given, self.printed) if isinstance(f, sympy.Basic)]
        signs = [ge(s, 0) for s in symbols_of(formulas) if type(s) is Quantity and s.is_nonnegative]
        object.__setattr__(self, "shown", Statement((*given, *signs), printed))

    @property
    def statement(self) -> Statement:
        return Statement(tuple(self.given), self.printed)

    @property
    def premises(self) -> list[str]:
        """The ids of all that the proof rests on."""
        return list(dict.fromkeys(map(id_of, [*self.uses, *self.drawn_on])))

    @property
    def drawn_on(self) -> list["Claim"]:
        """The claims whose very statements the check draws on."""
        return [i.claim for i in self.check.using] if isinstance(self.check, Check) else []

    @property
    def simulated(self) -> bool:
        return isinstance(self.check, Check) and self.check.simulates

    def at(self, values: Mapping[Formula, Formula] | None = None) -> Instance:
        """This statement, hypotheses included, with `values` put for its symbols."""
        values = {old: exact(new) for old, new in (values or {}).items()}
        for constant in (s for s in self.statement.symbols if isinstance(s, Unspecified)):
            if not isinstance(values.get(constant, constant), Unspecified):
                raise InputError(
                    f"{self.id} says only that some {constant} exists, so `at` cannot choose it."
                )
            moved = tuple(values.get(s, s) for s in constant.depends_on)
            if moved != constant.depends_on:  # It is then another constant.
                name = f"{constant}({', '.join(map(tex, moved))})"
                values[constant] = Unspecified(name, symbols_of(moved), positive=True)
        needs = [substitute(certainly(hypothesis), values) for hypothesis in self.given]
        for symbol, value in values.items():
            needs += [defined(value), *map(certainly, declared(symbol, value))]
        return Instance(self, sympy.Implies(sympy.And(*needs), substitute(self.printed, values)))


@dataclass(frozen=True, eq=False)
class Definition:
    """A definition or standing assumption: listed in the report, with no verdict."""

    id: str
    text: str
    printed: Formula = None
    _: KW_ONLY
    lead: str = ""
    place: str = ""


@dataclass(frozen=True, eq=False)
class Source:
    """The text that the claims under `prefix` come from, and what a reader should know of it."""

    prefix: str
    title: str
    note: str = ""


def id_of(claim: Claim | str) -> str:
    return claim if isinstance(claim, str) else claim.id


def place_of(item: Claim | Definition) -> str:
    """Where the source says it: 'convex/eq-22/size' is 'Equation (22)'."""
    kind, _, number = item.id.split("/")[1].partition("-")
    return item.place or (f"Equation ({number})" if kind == "eq" else f"{kind.title()} {number}")
