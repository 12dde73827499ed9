"""Matching a second file with the training table."""
