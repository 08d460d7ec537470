"""Draws in the forms that ArviZ reads. Its own converters differ between its versions."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from riskbounds.estimators.bayes import predictive
from riskbounds.estimators.bayes.draws import Draws, SplineFit
from riskbounds.estimators.bayes.pymc import quiet
from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.rows import Rows

DIMENSIONS = ("chain", "draw", "knot", "control")
MOST_VALUES = 10**8

Groups = dict[str, dict[str, tuple[tuple[str, ...], Any]]]


def inference_data(variables: Groups) -> Any:
    """What the installed ArviZ works on: `InferenceData` before version 1, then a `DataTree`."""
    with quiet():
        import xarray

        groups = {k: xarray.Dataset(group) for k, group in variables.items()}
        if not version("arviz").startswith("0."):
            return xarray.DataTree.from_dict(groups)
        import arviz

        return arviz.InferenceData(**groups)


def save_draws(draws: Draws, knots: Floats, names: list[str], path: Path) -> None:
    """Write a file for `arviz.from_netcdf`, without the seconds that importing xarray takes."""
    import h5netcdf  # type: ignore[import-untyped]
    import h5py  # type: ignore[import-untyped]

    with h5netcdf.File(path, "w") as file:
        for name, variables in posterior_groups(draws, knots, names).items():
            group = file.create_group(name)
            group.dimensions = {d: len(variables[d][1]) for d in DIMENSIONS if d in variables}
            for variable, (dimensions, values) in variables.items():
                kind = h5py.string_dtype() if values.dtype == object else values.dtype
                group.create_variable(variable, dimensions, kind, data=values)


def posterior_groups(draws: Draws, knots: Floats, names: list[str]) -> Groups:
    each = DIMENSIONS[:2]
    index = {d: ((d,), np.arange(size)) for d, size in zip(each, draws.sigma.shape, strict=True)}
    curve = {"knot": (("knot",), knots), "curve": (DIMENSIONS[:3], draws.curve)}
    if names:
        curve["control"] = (("control",), np.array(names, object))
        curve["coef"] = ((*each, "control"), draws.coef)
    return {
        "posterior": {**index, **curve, "sigma": (each, draws.sigma)},
        "sample_stats": {
            **index,
            "active_knots": (each, draws.active_knots),
            "active_arcs": (each, draws.active_arcs),
        },
    }


def row_groups(
    fit: SplineFit, rows: Rows, log_likelihood: bool, replicates: bool, rng: np.random.Generator
) -> Groups:
    """The posterior with the groups that have a value for each row, in the order given."""
    names = rows.controls.coding.names if rows.controls else []
    draws = fit.sampled("The posterior")[1]
    groups = posterior_groups(draws, fit.knots, names)
    given = np.argsort(np.arange(len(rows.x)) if isinstance(rows.order, slice) else rows.order)
    if (log_likelihood or replicates) and draws.sigma.size * len(given) > MOST_VALUES:
        raise InputError(
            f"Draws for each row must number at most {MOST_VALUES:,}, but would be "
            f"{draws.sigma.size:,} for each of {len(given):,} rows. Fit a sample of the rows."
        )
    y, index = predictive.observed(rows)[given], {"row": (("row",), np.arange(len(given)))}
    groups["observed_data"] = {**index, "y": (("row",), y)}
    groups["constant_data"] = {**index, "x": (("row",), rows.x[given])}

    def by_draw(values: Floats) -> dict[str, Any]:
        each = {name: groups["posterior"][name] for name in DIMENSIONS[:2]}
        return {**each, **index, "y": ((*each, "row"), values)}

    if log_likelihood or replicates:
        mean, sd = predictive.row_laws(fit, draws, rows, given)
    if log_likelihood:
        density = -(((y - mean) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))
        groups["log_likelihood"] = by_draw(density)
    if replicates:
        groups["posterior_predictive"] = by_draw(rng.normal(mean, sd))
        prior = predictive.prior_draws(fit, rng)
        groups["prior"] = posterior_groups(prior, fit.knots, names)["posterior"]
        mean, sd = predictive.row_laws(fit, prior, rows, given)
        groups["prior_predictive"] = by_draw(rng.normal(mean, sd))
    return groups
