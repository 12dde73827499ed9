"""One module for each layer that is painted on the scatterplot."""
