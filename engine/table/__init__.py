"""Cells as found, and what they mean: kinds, roles, classes and the numeric view."""
