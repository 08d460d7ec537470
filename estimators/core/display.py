"""A fitted convex regressor in words and as a picture."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.answers import Answers
from riskbounds.estimators.core import wording
from riskbounds.estimators.core.errors import NoInterval
from riskbounds.estimators.core.origins import Origin, as_given
from riskbounds.estimators.core.rows import Rows
from riskbounds.estimators.noise import estimate_noise
from riskbounds.estimators.shape_tests import ShapeTests

MOST_TERMS, MOST_POINTS = 30, 5000


class Summary(str):
    """Text that a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


class Display(NamedTuple):
    """A fit, with the rows that it has adjusted, and the names of x and y."""

    answers: Answers
    rows: Rows
    monotone: str | None
    origin: Origin
    x_name: str
    y_name: str

    def summary(self, method: str, details: list[str]) -> Summary:
        answers, rows, monotone = self[:3]
        noise, shape = estimate_noise(rows), answers.shape
        tests = ShapeTests.from_noise(rows, noise, answers.effects)
        check, kind = tests.check(shape, monotone), wording.kind_of(shape, monotone)
        lines = [f"{method}, {kind}, of {self.y_name} on {self.x_name}: {len(rows.x):,} rows."]
        if check.contradicted:
            lines.append(wording.contradiction(shape, monotone, check, "distrust this fit", False))
        elif not np.isnan(answers.fit.noise_level):
            lines += [wording.on_line(tests.line_p_value(shape)), *self._optimum()]
        lines += [*details, *wording.on_noise(noise, check)]
        try:
            answers.interval(answers.fit.knots[:1])
            lines += self._effects()
        except NoInterval as error:
            lines.append(str(error))
        return Summary("\n".join(lines))

    def _optimum(self) -> list[str]:
        ends = self.answers.fit.knots[[0, -1]]
        if self.monotone or self.answers.lowest() in ends:
            return []
        with suppress(NoInterval):
            found = self.answers.optimum()
            given = as_given(np.array(found), self.origin)
            places = np.datetime_as_string(given, "auto") if given.dtype.kind == "M" else given
            inside = ends[0] < found.low and found.high < ends[1]
            shape = self.answers.shape
            return [wording.on_optimum("The fit", shape, self.x_name, places.tolist(), inside)]
        return []

    def _effects(self) -> list[str]:
        if not (self.rows.controls and self.answers.effects):
            return []
        names, found = self.rows.controls.coding.names, self.answers.effects.intervals()
        width = max(map(len, ["Term", *names[:MOST_TERMS]]))
        lines = ["", f"{'Term':{width}}{'Effect':>13}{'2.5%':>13}{'97.5%':>13}"]
        for name, row in zip(names[:MOST_TERMS], found, strict=False):
            lines.append(f"{name:{width}}" + "".join(f"{value:13.5g}" for value in row))
        return lines + [f"and {len(names) - MOST_TERMS:,} more"] * (len(names) > MOST_TERMS)

    def plot(self, ax: Any) -> Any:
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.subplots()[1]
        answers, rows, label, shift = self.answers, self.rows, self.y_name, 0.0
        if rows.controls and (effects := answers.effects):
            average = rows.controls.averaged(rows.w).origin
            answers = answers._replace(effects=effects._replace(origin=average))
            shift = float((average - effects.origin) @ effects.coef)
            label += ", at the controls' averages"
        knots = answers.fit.knots
        grid = np.union1d(np.linspace(knots[0], knots[-1], 201), knots[:: 1 + len(knots) // 2000])
        drawn = slice(None, None, 1 + len(rows.x) // MOST_POINTS)
        x, across = (as_given(values, self.origin) for values in (rows.x[drawn], grid))
        ax.plot(x, rows.y[drawn] + shift, ".", color="0.5", alpha=0.5, label="Data")
        [line] = ax.plot(across, answers.predict(grid) + shift, label="Fit")
        with suppress(NoInterval):
            low, high = answers.interval(grid).T + shift
            ax.fill_between(across, low, high, color=line.get_color(), alpha=0.2, label="95% band")
        ax.set_xlabel(self.x_name, parse_math=False)
        ax.set_ylabel(label, parse_math=False)
        ax.legend()
        return ax
