"""Bytes to a Table, and rows to bytes."""
