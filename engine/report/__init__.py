"""The report as data, its wording, and its HTML form."""
