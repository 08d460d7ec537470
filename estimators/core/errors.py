"""The errors that riskbounds raises on purpose. Any other exception from it is a bug."""

from typing import Any


class InputError(ValueError):
    """What was given cannot be used. The message names the cause and the remedy."""


class NoInterval(ValueError):
    """The fit stands, but the data cannot give the interval that was asked for."""


class ConvergenceError(ValueError):
    """A solver or a sampler stopped short of the accuracy that it promises.

    A sampler's error has its `draws`, in ArviZ's form, to show what went wrong.
    """

    draws: Any = None
