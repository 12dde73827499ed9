"""The kit holds the widgets, colours and other parts that the whole window uses."""
