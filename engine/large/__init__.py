"""Draws a sample from a file that is too large to hold."""
