"""Symbols and statements, their value at a point, and their TeX."""
