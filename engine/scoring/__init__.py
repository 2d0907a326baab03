"""Putting a model to use: scores for rows, and the ranked list."""
