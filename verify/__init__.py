"""Runs estimators against bounds and against each other, and returns result records."""
