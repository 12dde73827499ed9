"""The scatterplot and the charts."""
