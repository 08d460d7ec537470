"""Selecting or combining predictions."""
