"""The scatterplot: a canvas, and one file per layer that is painted on it."""
