"""Figure records as inline SVG.

Only numbers and dates go through matplotlib. Labels and legends are set by the page, where they
wrap on a phone and where users' text is escaped like any other.
"""

import io
import math
import re
from typing import Any, NamedTuple

import matplotlib
import matplotlib.figure
import numpy as np
from markupsafe import Markup
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import NDArray

from riskbounds.estimators.core.errors import InputError
from riskbounds.reports.cells import cell_text
from riskbounds.reports.framing import view
from riskbounds.reports.text import one_line
from riskbounds.verify.records import Figure, Series, Values

MAX_POINTS = 12_000
MAX_MARKERS = 3000
CALENDAR = (-719_162, 2_932_896.99)  # The days from 1970 that matplotlib can name.
WIDTH, HEIGHT, FONT = 380, 250, 11  # In points. At a phone's width the type stays near 10 px.
ROW = 26
DAY = 86_400
LARGEST = 1e305  # The ticks round anything larger would overflow.
_OFF = "#b3261e"
_NAME = (
    f'<text x="{{:.1f}}" y="{{:.1f}}" font-size="{FONT}" stroke="#fff" stroke-width="3" '
    'paint-order="stroke">{}</text>'
)
# Okabe and Ito's colours, less the pale yellow. Dashes and markers repeat their message.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#222222", "#e69f00", "#56b4e9")
_SOLID = ((), (7, 1.5), (1, 1), (5, 1, 1, 1), (3, 1), (7, 1, 1, 1, 1, 1))
_DASHED = ((3, 2.5), (1, 2), (6, 2, 1, 2), (8, 4), (1, 1.5, 1, 4))
_MARKERS = {
    "o": "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "s": "M-4-4h8v8h-8z",
    "^": "M0-5l5 9h-10z",
    "D": "M0-5l5 5-5 5-5-5z",
    "v": "M0 5l5-9h-10z",
    "P": "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z",
}
_STYLE = {
    "svg.fonttype": "none",
    "font.size": FONT,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "axes.formatter.limits": (-4, 7),
}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Look(NamedTuple):
    """How a series is drawn. `dashes` is None where it has no line."""

    colour: str
    dashes: tuple[float, ...] | None
    marker: str | None


class Drawing(NamedTuple):
    """x runs between its `limits` from one of the `edges` to the other, as shares of the width."""

    svg: Markup
    legend: list[tuple[Markup, str]]
    ticks: NDArray[np.float64]
    limits: NDArray[np.float64]
    edges: NDArray[np.float64]


def draw(figure: Figure, name: str) -> Drawing:
    """The plot and its legend's entries. `name` must differ between the figures of a page."""
    looks, height = _looks(figure.series), _height(figure)
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    settings: Any = defaults | _STYLE | {"svg.hashsalt": name}
    with matplotlib.rc_context(settings):
        canvas = matplotlib.figure.Figure(figsize=(WIDTH / 72, height / 72))
        axes = canvas.add_axes((0, 0, 1, 1))
        for series, look in zip(figure.series, looks, strict=True):
            _plot(axes, figure, series, look)
        off_scale = _frame(axes, figure)
        _scale(axes, figure)
        text = io.StringIO()
        canvas.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    body = text.getvalue().partition("</defs>")[2]
    body = re.sub(r' id="[\w.]+_\d+"|(?<=\n) +', "", body)
    body = body.replace("</svg>", f"{_names(axes, figure)}</svg>")
    svg = Markup(f'<svg class="plot" viewBox="0 0 {WIDTH} {height}" aria-hidden="true">{body}')
    pairs = zip(figure.series, looks, strict=True)
    legend = [(_swatch(s, look), s.label) for s, look in pairs if s.label] + off_scale
    ticks, limits = (
        np.array(x) * (DAY if figure.x_dates else 1) for x in (axes.get_xticks(), axes.get_xlim())
    )
    return Drawing(svg, legend, ticks, limits, axes.get_position().intervalx)


def _frame(axes: Axes, figure: Figure) -> list[tuple[Markup, str]]:
    """Put the rows that are off the scale at its edges, and give their entries in the legend."""
    clouds = [series for series in figure.series if series.style == "points"]
    curves = [series for series in figure.series if series.style in ("line", "dashed")]
    if len(clouds) != 1 or figure.log_y or not (limits := view(clouds[0], curves)):
        return []
    axes.set_ylim(*np.clip(limits, -LARGEST, LARGEST))
    x, y = np.array([clouds[0].x, clouds[0].y], dtype=float)
    x, entries = x / (DAY if figure.x_dates else 1), []
    for off, edge, marker, side, farthest in (
        (y > limits[1], 0.98, "^", "above", y.max()),
        (y < limits[0], 0.02, "v", "below", y.min()),
    ):
        if count := int(off.sum()):
            at_edge = axes.get_xaxis_transform()
            axes.plot(x[off], [edge] * count, marker, color=_OFF, markersize=5, transform=at_edge)
            words = f"{count:,} rows {side} the scale, as far as"
            words = f"1 row {side} the scale, at" if count == 1 else words
            swatch = _swatch(Series("", [], []), Look(_OFF, None, marker))
            entries.append((swatch, f"{words} {cell_text(float(farthest))}"))
    return entries


def _height(figure: Figure) -> int:
    return 30 + ROW * len(figure.y_names) if figure.y_names else HEIGHT


def _names(axes: Axes, figure: Figure) -> Markup:
    """Each row's name, above its line. A long one keeps both its ends."""
    box, names = axes.get_position(), Markup()
    for row, name in enumerate(map(one_line, figure.y_names)):
        top = _height(figure) * (1 - box.y1 + box.height * (row + 0.45) / len(figure.y_names))
        text = name if len(name) <= 50 else f"{name[:30]}…{name[-19:]}"
        names += Markup(_NAME).format(box.x0 * WIDTH + 3, top, text)
    return names


def _looks(all_series: list[Series]) -> list[Look]:
    """No two series differ by colour alone, and a lone cloud of points is grey."""
    styles = [series.style for series in all_series]
    grey = styles.count("points") == 1 and len(styles) > 1
    looks = []
    for i, style in enumerate(styles):
        earlier = [other for other in styles[:i] if not (grey and other == "points")]
        colour = _COLOURS[len(earlier) % len(_COLOURS)]
        marked = sum(other not in ("line", "dashed") for other in styles[:i])
        marker = list(_MARKERS)[marked % len(_MARKERS)]
        if style in ("line", "dashed"):
            patterns = _SOLID if style == "line" else _DASHED
            looks.append(Look(colour, patterns[earlier.count(style) % len(patterns)], None))
        elif style == "line-markers":
            looks.append(Look(colour, (), marker))
        else:
            looks.append(Look("#6b7280" if grey and style == "points" else colour, None, marker))
    return looks


def _plot(axes: Axes, figure: Figure, series: Series, look: Look) -> None:
    count = len(series.x)
    if any(part is not None and len(part) != count for part in (series.y, series.low, series.high)):
        raise InputError(f'the result is damaged: the lists of "{series.label}" differ in length.')
    most = max(MAX_POINTS // len(figure.series), 50)
    most = min(most, MAX_MARKERS) if look.marker else most
    kept = np.linspace(0, count - 1, min(count, most)).round().astype(int)
    x, y = _drawn(series.x, kept), _drawn(series.y, kept)
    if figure.x_dates:
        x = x / DAY
    if figure.log_x:
        x[x <= 0] = np.nan
    if figure.log_y:
        y[y <= 0] = np.nan
    cloud = series.style == "points"
    axes.plot(
        x,
        y,
        color=look.colour,
        linestyle="none" if look.dashes is None else (0, look.dashes) if look.dashes else "-",
        linewidth=1.6,
        marker=look.marker or "",
        markersize=(4 if count < 500 else 2.5) if cloud else 5,
        markeredgewidth=0 if cloud else 0.6,
        markeredgecolor="white",
        alpha=0.55 if cloud else 1,
        zorder=2 if cloud else 3,
    )
    if series.low is not None and series.high is not None:
        low, high = _drawn(series.low, kept), _drawn(series.high, kept)
        if figure.log_y:  # A bar that reaches zero stops a decade down, and so stays in view.
            low = np.where(low <= 0, y / 10, low)
        if look.marker is None:
            axes.fill_between(x, low, high, color=look.colour, alpha=0.18, linewidth=0, zorder=1)
        else:
            axes.vlines(x, low, high, color=look.colour, linewidth=1.2)


def _drawn(values: Values, kept: Any) -> Any:
    """The values at these positions, less any that are too large to draw."""
    array = np.array(values, dtype=float)[kept]
    return np.where(abs(array) < LARGEST, array, np.nan)


def _scale(axes: Axes, figure: Figure) -> None:
    """Set scales and ticks, and leave margins that fit the ticks' labels."""
    for axis, log, set_scale in (
        (axes.xaxis, figure.log_x, axes.set_xscale),
        (axes.yaxis, figure.log_y, axes.set_yscale),
    ):
        if log and np.isfinite(axis.get_data_interval()).all():
            set_scale("log")
            _log_ticks(axis)
        else:
            values = [v for s in figure.series for v in (s.x if axis is axes.xaxis else s.y)]
            whole = all(value is None or value % 1 == 0 for value in values)
            axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole))
    if rows := len(figure.y_names):
        axes.set_yticks(range(rows), [""] * rows)
        axes.set_ylim(rows - 0.75, -0.75)
        axes.tick_params(axis="y", length=0)
    if figure.x_dates:
        axes.set_xlim(*np.clip(axes.get_xlim(), *CALENDAR))
        locator = dates.AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    widest = max(map(len, _labels(axes.yaxis)), default=1)
    overhang = max(map(len, _labels(axes.xaxis)), default=1) / 2
    left, right = 10 + 0.64 * FONT * widest, 2 + 0.64 * FONT * overhang
    bottom = 38 if axes.xaxis.get_major_formatter().get_offset() else 22
    top = 18 if axes.yaxis.get_major_formatter().get_offset() else 8
    width, height = WIDTH - left - right, _height(figure)
    axes.set_position((left / WIDTH, bottom / height, width / WIDTH, 1 - (bottom + top) / height))


def _labels(axis: Axis) -> list[str]:
    return axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))


def _log_ticks(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    if decades < 0.8:
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        subs = (1, 2, 5) if decades < 2 else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=subs, numticks=7))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: _log_label(value, low > 5e-4 and high < 5e4))


def _log_label(value: float, in_full: bool) -> str:
    if in_full or value <= 0:
        return f"{value:,g}"
    mantissa, exponent = f"{value:.3e}".split("e")
    power = "10" + str(int(exponent)).translate(_RAISED)
    return power if float(mantissa) == 1 else f"{float(mantissa):g}×{power}"


def _swatch(series: Series, look: Look) -> Markup:
    shapes = ""
    if series.low is not None and look.marker is None:
        shapes += '<path d="M-16-6h32v12h-32z" opacity=".18"/>'
    if look.dashes is not None:
        dashes = " ".join(f"{2 * length:g}" for length in look.dashes) or "none"
        shapes += (
            f'<path d="M-16 0h32" stroke="{look.colour}" stroke-width="2" '
            f'stroke-dasharray="{dashes}"/>'
        )
    if look.marker:
        small = ' transform="scale(.7)" opacity=".7"' if series.style == "points" else ""
        shapes += f'<path d="{_MARKERS[look.marker]}"{small}/>'
    return Markup(f'<svg viewBox="-16 -7 32 14" fill="{look.colour}">{shapes}</svg>')
