"""From a plan to rows that could be real."""
