"""How a file that is scored differs from the training file, and what to do about it."""
