"""The window. This is the only layer that knows Qt."""
