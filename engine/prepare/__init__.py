"""Applies a recipe's steps to the tables that it reads."""
