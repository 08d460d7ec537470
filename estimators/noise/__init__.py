"""One model of the noise, which both bands and both tests of shape use."""

from riskbounds.estimators.noise.model import Noise, estimate_noise, variance_function
from riskbounds.estimators.noise.variance import VarianceFunction

__all__ = ["Noise", "VarianceFunction", "estimate_noise", "variance_function"]
