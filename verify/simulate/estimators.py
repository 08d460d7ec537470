"""Estimators in the engine's form: callables from (x, y) to a `Fit`."""

import os
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from riskbounds import estimators
from riskbounds.estimators.core.errors import InputError, NoInterval
from riskbounds.verify.engine.moments import Array
from riskbounds.verify.simulate.problems import Fit

BUILT_IN = {
    "lse": "ConvexRegression",
    "bayes": "BayesianConvexSpline",
    "piecewise": "PiecewisePolynomial",
}


def lse(x: Array, y: Array) -> Fit:
    """Convex least squares, with no band."""
    return Fit(x, estimators.convex_regression(x, y).fitted)


def kind_of(estimator: Any) -> str | None:
    """The name in `BUILT_IN` of the estimator, if it is one of those with its default settings."""
    if isinstance(estimator, str):
        return estimator if estimator in BUILT_IN else None
    # scikit-learn's repr shows only the settings that differ from the defaults.
    shown = f"{estimator.__name__}()" if isinstance(estimator, type) else repr(estimator)
    ours = getattr(estimator, "__module__", "").startswith("riskbounds.")
    return {f"{name}()": kind for kind, name in BUILT_IN.items()}.get(shown) if ours else None


def _column(values: Any, shape: tuple[int, ...]) -> Array:
    array: Array = np.asarray(values, dtype=float)
    if array.shape not in (shape, (*shape, 1)):
        raise InputError(f"the result must have shape {shape}, but has {array.shape}")
    return array.reshape(shape)


@dataclass(frozen=True)
class Function:
    """A function from (x, y) to fitted values. It gets copies, which it may change."""

    function: Callable[[Array, Array], Any]

    def __call__(self, x: Array, y: Array) -> Fit:
        return Fit(x, _column(self.function(x.copy(), y.copy()), x.shape))


class Regressor:
    """A scikit-learn regressor, cloned for each data set.

    An unset `random_state` is seeded from the data, so that a replicate can be replayed.
    """

    def __init__(self, template: Any, bands: bool = True) -> None:
        self.bands = bands and hasattr(template, "predict_interval")
        # Pickled here, while a module from the user's folder is marked to travel with its code.
        self.pickled = cloudpickle.dumps(template)

    def __getstate__(self) -> dict[str, Any]:
        return {"bands": self.bands, "pickled": self.pickled}

    @cached_property
    def template(self) -> Any:
        return pickle.loads(self.pickled)

    @cached_property
    def unseeded(self) -> list[str]:
        params = self.template.get_params() if hasattr(self.template, "get_params") else {}
        return [k for k, value in params.items() if k.endswith("random_state") and value is None]

    def __call__(self, x: Array, y: Array) -> Fit:
        from sklearn.base import clone

        model = clone(self.template, safe=False)
        if self.unseeded:
            model.set_params(**dict.fromkeys(self.unseeded, zlib.crc32(y[:64].tobytes())))
        model.fit(x[:, None].copy(), y.copy())
        fitted = _column(model.predict(x[:, None].copy()), x.shape)
        if not self.bands:
            return Fit(x, fitted)
        try:
            band = _column(model.predict_interval(x[:, None].copy()), (len(x), 2))
        except SystemError:  # Ctrl-C inside a numba kernel.
            raise
        except Exception as error:  # The fit still counts, and its coverage is unknown.
            if type(model).__module__.startswith("riskbounds.") and type(error) is not NoInterval:
                raise
            band = np.full((len(x), 2), np.nan)
        return Fit(x, fitted, band)


def module_of(name: str) -> str:
    """The module in `module:name`, `module.name` or `folder/module.py:name`."""
    module = name.rpartition(":" if ":" in name else ".")[0]
    return module.removesuffix(".py").replace(os.sep, ".").lstrip(".")


def is_local(module: str) -> bool:
    """Whether the module, or its package, lies in the current folder."""
    home = module.partition(".")[0]
    return Path(f"{home}.py").exists() or Path(home).is_dir()


def _load(name: str) -> Any:
    """The object that `module:name` stands for. The current folder is searched first."""
    if not module_of(name):
        raise InputError(
            f"an estimator must be {', '.join(BUILT_IN)} or module:Class, but is {name!r}."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        module = import_module(module_of(name))
        found = getattr(module, re.split("[:.]", name)[-1])
    except (Exception, SystemExit) as error:
        raise InputError(
            f"the estimator {name!r} does not import: {type(error).__name__}: {error}"
        ) from error
    if is_local(module.__name__):  # A cluster's workers lack it.
        cloudpickle.register_pickle_by_value(module)
    return found


def as_callable(estimator: Any, bands: bool = True) -> Callable[[Array, Array], Fit]:
    """From a built-in name, `module:name`, a regressor, its class, or a function of (x, y)."""
    found = estimator
    if isinstance(estimator, str):
        if estimator == "lse" and not bands:
            return lse
        built_in = BUILT_IN.get(estimator)
        found = getattr(estimators, built_in) if built_in else _load(estimator)
    try:
        found = found() if isinstance(found, type) else found
    except Exception as error:
        raise InputError(
            f"the estimator {estimator!r} must build with no arguments ({error}). "
            "Make an instance in your module, and name that."
        ) from error
    if hasattr(found, "fit") and hasattr(found, "predict"):
        return Regressor(found, bands)
    if callable(found):
        return Function(found)
    raise InputError(f"the estimator {estimator!r} must have fit and predict, or be a function.")
