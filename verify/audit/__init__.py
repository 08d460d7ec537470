"""The audit of built-in claims and of users' own."""

from riskbounds.verify.audit.run import audit

__all__ = ["audit"]
