"""This package turns text into values."""
