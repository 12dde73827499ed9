"""These panels show the settings and the answer, to either side of the plot."""
