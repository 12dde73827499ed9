"""This package is the window, and the only layer that knows Qt."""
