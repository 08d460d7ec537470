"""Any estimator's risk on known truths, beside the bounds that the sources offer."""

from riskbounds.verify.simulate.study import Simulation, simulate

__all__ = ["Simulation", "simulate"]
