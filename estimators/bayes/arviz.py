"""Draws in the forms that ArviZ reads. Its own converters differ between its versions."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from riskbounds.estimators.bayes.draws import Draws
from riskbounds.estimators.bayes.pymc import quiet
from riskbounds.estimators.core.inputs import Floats

DIMENSIONS = ("chain", "draw", "knot", "control")


def inference_data(draws: Draws, knots: Floats, names: list[str]) -> Any:
    """What the installed ArviZ works on: `InferenceData` before version 1, then a `DataTree`."""
    with quiet():
        import xarray

        groups = {k: xarray.Dataset(group) for k, group in _groups(draws, knots, names).items()}
        if not version("arviz").startswith("0."):
            return xarray.DataTree.from_dict(groups)
        import arviz

        return arviz.InferenceData(**groups)


def save_draws(draws: Draws, knots: Floats, names: list[str], path: Path) -> None:
    """Write a file for `arviz.from_netcdf`, without the seconds that importing xarray takes."""
    import h5netcdf  # type: ignore[import-untyped]
    import h5py  # type: ignore[import-untyped]

    with h5netcdf.File(path, "w") as file:
        for name, variables in _groups(draws, knots, names).items():
            group = file.create_group(name)
            group.dimensions = {d: len(variables[d][1]) for d in DIMENSIONS if d in variables}
            for variable, (dimensions, values) in variables.items():
                kind = h5py.string_dtype() if values.dtype == object else values.dtype
                group.create_variable(variable, dimensions, kind, data=values)


def _groups(
    draws: Draws, knots: Floats, names: list[str]
) -> dict[str, dict[str, tuple[tuple[str, ...], Any]]]:
    each = DIMENSIONS[:2]
    index = {d: ((d,), np.arange(size)) for d, size in zip(each, draws.sigma.shape, strict=True)}
    curve = {"knot": (("knot",), knots), "curve": (DIMENSIONS[:3], draws.curve)}
    if names:
        curve["control"] = (("control",), np.array(names, object))
        curve["coef"] = ((*each, "control"), draws.coef)
    return {
        "posterior": {**index, **curve, "sigma": (each, draws.sigma)},
        "sample_stats": {**index, "active_knots": (each, draws.active_knots)},
    }
