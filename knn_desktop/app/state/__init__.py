"""The user's work and view, as immutable values."""
