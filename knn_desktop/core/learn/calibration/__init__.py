"""Answering training rows by the others, to choose k, adjustments, chances and ranges."""
