"""Result records: what a command saves as `result.json`, and all that a report may read.

JSON has no NaN, so a figure that cannot be estimated is `None`. Text is plain, except in the
fields that say they hold TeX or `$...$` mathematics.
"""

import math
from importlib.metadata import version
from platform import python_version
from textwrap import shorten
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from riskbounds.estimators.core.errors import InputError

FORMAT = 1
PACKAGES = ("riskbounds", "numpy", "scipy", "numba", "scikit-learn", "sympy", "cvxpy", "pymc")

Verdict = Literal["proved", "derived", "supported", "refuted", "cited", "open"]
Values = list[float | None]


class Series(Struct, frozen=True):
    """One curve or set of points. `low` and `high` are a band on a curve, else error bars."""

    label: str
    x: Values
    y: Values
    style: Literal["line", "dashed", "points", "markers", "line-markers"] = "line"
    low: Values | None = None
    high: Values | None = None


class Figure(Struct, frozen=True, tag="figure", tag_field="kind"):
    """A plot. With `x_dates`, x counts seconds from 1970-01-01.

    With `y_names`, y counts rows from the top, and each row bears its name.
    """

    title: str
    x_label: str
    y_label: str
    series: list[Series]
    caption: str = ""
    log_x: bool = False
    log_y: bool = False
    x_dates: bool = False
    y_names: list[str] = []


class Estimate(Struct, frozen=True):
    """A mean and its standard error."""

    mean: float | None
    se: float | None


class Table(Struct, frozen=True, tag="table", tag_field="kind"):
    """Rows under headings. A `headline` table is shown in the terminal too.

    An audit gathers its claims' headline tables at the front, and joins those of equal headings.
    A `first_screen` table stands above those, if its claim is supported.
    """

    title: str
    columns: list[str]
    rows: list[list[str | int | float | Estimate | None]]
    caption: str = ""
    headline: bool = False
    first_screen: bool = False


Exhibit = Figure | Table


def finite(value: float) -> float | None:
    """The value for a record, where NaN is None."""
    return float(value) if math.isfinite(value) else None


def package_versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in PACKAGES}


class Result(Struct, frozen=True, kw_only=True, tag_field="command"):
    """What every result holds, in the order of its report: conclusion, notes, exhibits."""

    format: int = FORMAT
    title: str
    conclusion: str
    notes: list[str] = []
    exhibits: list[Exhibit] = []
    options: dict[str, Any] = {}
    seed: int | None = None
    versions: dict[str, str] = field(default_factory=package_versions)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {shorten(f'{self.title}. {self.conclusion}', 400)}>"


class Step(Struct, frozen=True):
    """One line of a derivation: words with `$...$` mathematics, then a formula in TeX."""

    text: str
    formula: str | None = None


class ClaimRecord(Struct, frozen=True, kw_only=True):
    """A claim with its verdict.

    `printed`, `derived` and `given` are TeX; the other prose may hold `$...$` mathematics.
    `witness` maps each symbol's name to its exact value, in a form that sympy parses.
    `own_verdict` is that of its own check, before its premises are taken into account.
    A claim read from TeX has the formula as `written`, its `file` and `line` if it is in a paper,
    and a `finding` to follow its verdict on one line.
    """

    id: str
    verdict: Verdict
    uses: list[str]
    repair: str | None
    witness: dict[str, str] | None
    evidence: str
    place: str
    text: str
    printed: str | None = None
    derived: str | None = None
    given: list[str] = []
    steps: list[Step] = []
    assumes: list[str] = []
    supports: list[str] = []
    origin: str = "printed"
    consequence: str | None = None
    effect: str = ""
    exhibits: list[Exhibit] = []
    seconds: float = 0.0
    own_verdict: Verdict | None = None
    written: str | None = None
    file: str | None = None
    line: int | None = None
    finding: str = ""


class DefinitionRecord(Struct, frozen=True):
    """A definition or standing assumption. It has no verdict."""

    id: str
    place: str
    text: str
    printed: str | None = None


class SourceRecord(Struct, frozen=True):
    prefix: str
    title: str
    note: str = ""


class AuditResult(Result, frozen=True, kw_only=True, tag="audit"):
    claims: list[ClaimRecord]
    definitions: list[DefinitionRecord] = []
    sources: list[SourceRecord] = []


class Knot(Struct, frozen=True):
    """A corner of the fit. A date is in ISO 8601."""

    x: int | float | str
    y: float


class Interval(Struct, frozen=True):
    estimate: float | None
    low: float | None
    high: float | None


class Point(Struct, frozen=True):
    """The curve and its slope at x, at the controls' averages. For dates the slope is per day."""

    x: int | float | str
    curve: Interval
    slope: Interval


class Optimum(Struct, frozen=True):
    """Where a curve is least, or greatest. It is `inside` if its interval reaches neither end."""

    estimate: int | float | str
    low: int | float | str | None
    high: int | float | str | None
    inside: bool


class CurveResult(Result, frozen=True, kw_only=True):
    """A prediction is the curve through `knots`, plus each term times its estimate in `controls`.

    `levels` has each control's column: None for numbers, which are one term of that name; or its
    levels, of which each but the first is a term such as "region=south".
    `better_shape` is set on a misfit.
    """

    n: int
    left_out: int = 0
    knots: list[Knot] = []
    controls: dict[str, Interval] = {}
    levels: dict[str, list[str] | None] = {}
    at: list[Point] = []
    optimum: Optimum | None = None
    better_shape: str | None = None


class FitResult(CurveResult, frozen=True, kw_only=True, tag="fit"):
    """`p_linear` tests a straight line against the shape."""

    rss: float
    optimality_gap: float
    noise: float | None = None
    p_linear: float | None = None


class CompareResult(CurveResult, frozen=True, kw_only=True, tag="compare"):
    """The curve is the spline. `cv_difference` is each model's error minus the line's, paired."""

    cv_error: dict[str, Estimate]
    cv_difference: dict[str, Estimate] = {}
    probability_linear: float | None
    diagnostics: dict[str, float | None]


class AggregateResult(Result, frozen=True, kw_only=True, tag="aggregate"):
    """`rates` holds the two minimax rates, without constants, at this n and M."""

    n: int
    left_out: int = 0
    weights: dict[str, dict[str, float]]
    cv_risk: dict[str, Estimate]
    oracle_gap: Interval
    regime: str
    rates: dict[str, float]
    recommendation: Literal["select", "combine", "undecided"]


class PredictResult(Result, frozen=True, kw_only=True, tag="predict"):
    """`n` rows got a prediction, and `left_out` got none for an empty cell."""

    n: int
    left_out: int = 0


class CellRecord(Struct, frozen=True, kw_only=True):
    """One estimator on one problem. `ratio` is its risk over the first estimator's, paired."""

    truth: str
    estimator: str
    n: int
    risk: float | None
    risk_se: float | None
    design: str
    noise: str
    reps: int
    failures: int = 0
    coverage: Estimate | None = None
    ratio: Estimate | None = None
    sigma: float | None = None


class BoundRecord(Struct, frozen=True, kw_only=True):
    """The verdict on a bound, over all the cells of one truth and estimator. `tex` is TeX.

    `constant` is the least C, and `factor` the bound over the risk in the deciding cell.
    `replicates` is about how many would decide an undecided bound.
    """

    bound: str
    truth: str
    estimator: str
    verdict: Literal["holds", "contradicted", "undecided"]
    constant: Estimate | None = None
    factor: float | None = None
    replicates: int | None = None
    evidence: str
    name: str
    side: Literal["upper", "lower"]
    tex: str
    source: str


class SimulateResult(Result, frozen=True, kw_only=True, tag="simulate"):
    """`bounds` are the user's own, and `known_bounds` those of the sources that apply.

    The conclusion has a line for each.
    """

    cells: list[CellRecord]
    bounds: list[BoundRecord] = []
    known_bounds: list[BoundRecord] = []


AnyResult = (
    AuditResult | FitResult | CompareResult | AggregateResult | PredictResult | SimulateResult
)


class _Header(Struct):
    format: int


def encode(result: Result) -> bytes:
    """The result as JSON. NumPy scalars and arrays become numbers and lists."""
    plain = msgspec.to_builtins(result, enc_hook=lambda array: array.tolist())
    try:
        compact = msgspec.json.encode(plain)
    except UnicodeEncodeError:
        compact = msgspec.json.encode(_in_unicode(plain))
    return msgspec.json.format(compact, indent=1)


def _in_unicode(value: Any) -> Any:
    """Python keeps a byte of a file's name that is not UTF-8 as a surrogate. JSON cannot."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_in_unicode(key): _in_unicode(item) for key, item in value.items()}
    return list(map(_in_unicode, value)) if isinstance(value, list | tuple) else value


def decode(data: bytes) -> AnyResult:
    """The result that `encode` saved. Raises InputError on damage or a newer format."""
    try:
        found = msgspec.json.decode(data, type=_Header).format
        if found > FORMAT:
            raise InputError(
                f"this result has format {found}, and this riskbounds reads up to format "
                f"{FORMAT}. Upgrade riskbounds."
            )
        result: AnyResult = msgspec.json.decode(data, type=AnyResult)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            f"this is not a whole riskbounds result ({error}). Run the command again."
        ) from error
    return result
