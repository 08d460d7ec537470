"""Convex least squares."""
