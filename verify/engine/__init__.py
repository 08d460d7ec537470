"""The simulation engine. It knows problems and estimators only by their protocols."""

from riskbounds.verify.engine.moments import Measured
from riskbounds.verify.engine.replicates import Cell, Estimator, Problem, Tally, replay, run, stream

__all__ = ["Cell", "Estimator", "Measured", "Problem", "Tally", "replay", "run", "stream"]
