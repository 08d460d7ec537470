"""Draws in the forms that ArviZ reads. Its own converters differ between its versions."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from riskbounds.estimators.bayes.fit import Draws
from riskbounds.estimators.bayes.pymc import quiet
from riskbounds.estimators.core.inputs import Floats

DIMENSIONS = ("chain", "draw", "knot")


def inference_data(draws: Draws, knots: Floats) -> Any:
    """What the installed ArviZ works on: `InferenceData` before version 1, then a `DataTree`."""
    with quiet():
        import xarray

        groups = {name: xarray.Dataset(group) for name, group in _groups(draws, knots).items()}
        if not version("arviz").startswith("0."):
            return xarray.DataTree.from_dict(groups)
        import arviz

        return arviz.InferenceData(**groups)


def save_draws(draws: Draws, knots: Floats, path: Path) -> None:
    """Write a file for `arviz.from_netcdf`, without the seconds that importing xarray takes."""
    import h5netcdf  # type: ignore[import-untyped]

    with h5netcdf.File(path, "w") as file:
        for name, variables in _groups(draws, knots).items():
            group = file.create_group(name)
            group.dimensions = {d: len(variables[d][1]) for d in DIMENSIONS if d in variables}
            for variable, (dimensions, values) in variables.items():
                group.create_variable(variable, dimensions, data=values)


def _groups(draws: Draws, knots: Floats) -> dict[str, dict[str, tuple[tuple[str, ...], Any]]]:
    each = DIMENSIONS[:2]
    index = {d: ((d,), np.arange(size)) for d, size in zip(each, draws.sigma.shape, strict=True)}
    curve = {"knot": (("knot",), knots), "curve": (DIMENSIONS, draws.curve)}
    return {
        "posterior": {**index, **curve, "sigma": (each, draws.sigma)},
        "sample_stats": {**index, "active_knots": (each, draws.active_knots)},
    }
