"""The geometry of a two-dimensional view."""
