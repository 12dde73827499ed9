"""What the plot shows: the rows by two features or on the map, and their colours."""
