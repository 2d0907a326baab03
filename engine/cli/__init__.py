"""The command line's options and output."""
