"""This package draws the scatterplot and the charts."""
