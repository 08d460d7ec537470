"""Draws in the forms that ArviZ reads, built with xarray so that both its generations agree."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import xarray as xr
from numpy.typing import NDArray

from riskbounds.estimators.bayes_fit import Draws
from riskbounds.estimators.bayes_pymc import quiet


def inference_data(draws: Draws, knots: NDArray[Any]) -> Any:
    """What the installed ArviZ works on: `InferenceData` before version 1, then a `DataTree`."""
    groups = _groups(draws, knots)
    if not version("arviz").startswith("0."):
        return xr.DataTree.from_dict(groups)
    with quiet():
        import arviz

        return arviz.InferenceData(**groups)


def save_draws(draws: Draws, knots: NDArray[Any], path: Path) -> None:
    """Write a file for `arviz.from_netcdf`."""
    xr.DataTree.from_dict(_groups(draws, knots)).to_netcdf(path, engine="h5netcdf")


def _groups(draws: Draws, knots: NDArray[Any]) -> dict[str, Any]:
    dims = ("chain", "draw")
    coords = {dim: list(range(size)) for dim, size in zip(dims, draws.sigma.shape, strict=True)}
    variables = {"curve": ((*dims, "knot"), draws.curve), "sigma": (dims, draws.sigma)}
    return {
        "posterior": xr.Dataset(variables, coords | {"knot": knots}),
        "sample_stats": xr.Dataset({"active_knots": (dims, draws.active_knots)}, coords),
    }
