"""The files that a run leaves: rows, lineage, read-me, report and recipe."""
