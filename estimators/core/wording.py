"""The sentences that a regressor's summary and the commands' results share."""

import math
from typing import Any

from riskbounds.estimators.noise import Noise
from riskbounds.estimators.shape_tests import ShapeCheck


def kind_of(shape: str, monotone: str | None) -> str:
    return f"{shape}, {monotone}" if monotone else shape


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def probability(p: float) -> str:
    """A posterior probability, to the precision that the draws allow."""
    return "below 0.01" if p < 0.01 else "above 0.99" if p > 0.99 else f"{p:.2f}"


def contradiction(
    shape: str, monotone: str | None, check: ShapeCheck, distrust: str, command_line: bool
) -> str:
    """The sentence that leads a summary when the data contradict the shape asked for."""
    remedy = "they are neither convex nor concave"
    if check.shape:
        if command_line:
            options = f"--shape {check.shape}"
            direction = f" --monotone {check.monotone}" if check.monotone else " without --monotone"
        else:
            options, direction = f"shape={check.shape!r}", f" and monotone={check.monotone!r}"
        if monotone:
            options += direction
        remedy = f"a {kind_of(check.shape, check.monotone)} curve does fit them, so use {options}"
    kind = kind_of(shape, monotone)
    return (
        f"The data contradict a {kind} curve ({p_value(check.p_value)}), so {distrust}: {remedy}."
    )


def on_line(p: float) -> str:
    verdict = "speak against" if p < 0.05 else "do not rule out"
    return f"The data {verdict} a straight line ({p_value(p)})."


def on_optimum(name: str, shape: str, x_name: str, places: list[Any], inside: bool) -> str:
    """`places` are the estimate and its bounds, if it has any. Those may reach an end."""
    if all(isinstance(place, float) for place in places):
        closeness = max(map(abs, places)) / (max(places) - min(places) or 1.0)
        digits = 3 + int(math.log10(max(closeness, 1)))
        places = [f"{float(f'{place:.{digits}g}'):.15g}" for place in places]
    kind = "minimum" if shape == "convex" else "maximum"
    sentence = f"{name} has its {kind} at {x_name} = {places[0]}"
    if len(places) > 1:
        sentence += f" (95% interval {places[1]} to {places[2]})"
        sentence += ", but the true one may lie at or beyond an end" * (not inside)
    return f"{sentence}."


def on_noise(noise: Noise, check: ShapeCheck, groups_name: str = "") -> list[str]:
    """What the model of the noise found, in a line; and whether that hides the shape."""
    if math.isnan(noise.level):
        return []
    size = "shows no clear trend along x"
    if not noise.variance.constant:
        v = noise.variance
        ratio = math.sqrt(v.values.max() / v.values.min())
        size = f"changes {float(f'{ratio:.2g}'):g}-fold with {v.follows}"
    if noise.groups:
        column = f' of "{groups_name}"' if groups_name else ""
        link = (
            f"rows within each of the {noise.groups.size:,} groups{column} have a correlation of "
            f"{noise.groups.correlation:.2f}"
        )
    elif noise.serial.inflation > 1:
        serial = noise.serial
        kind = f"({serial.correlation:.2f})" if serial.correlation >= 0.05 else "(a slow drift)"
        link = (
            f"{'neighbours show' if serial.clear else 'neighbours may have'} serial correlation "
            f"{kind}, which makes errors {math.sqrt(serial.inflation):.2g} times as large"
        )
    else:
        link = "no correlation between neighbouring rows was found"
    level = float(f"{noise.level:.3g}")
    notes = [f"The noise level is {level:g} and {size}; {link}. Bands and tests allow for this."]
    if noise.offsets and noise.offsets.clear:
        notes.append(
            "Heavy and light rows seem to lie about different curves, as they may in a survey. "
            "Bands and tests are for the weighted curve, and allow for this."
        )
    elif not noise.variance.weighting.trusted:
        notes.append(
            "The residuals do not confirm that heavy rows are as precise as their weights say, so "
            "bands and tests allow for more noise in them. Least squares still goes by the "
            "weights."
        )
    if check.confounded:
        notes.append(
            "Serial noise and a wrong shape cannot be told apart here: the data wander about the "
            "curve, and would contradict its shape if the rows were independent."
        )
    elif check.contradicted and not (check.shape or noise.groups):
        notes.append(
            "If the rows are a series in time, slow noise and a wrong shape cannot always be told "
            "apart: a drift that looks like a wave may be noise. Look at the residuals."
        )
    return notes
