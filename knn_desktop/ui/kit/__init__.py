"""Widgets, colours and other parts that the whole window uses."""
