"""Classifiers, and all that is fitted with them: encoder, blend, calibration and threshold."""
