"""These results draw the map, and feed what is drawn over the plot."""
