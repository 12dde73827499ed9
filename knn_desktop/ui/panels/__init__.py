"""The settings and the answer, to either side of the plot."""
