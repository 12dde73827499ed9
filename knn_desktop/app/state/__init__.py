"""This package holds the user's work and view, as immutable values."""
