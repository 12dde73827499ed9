"""Around the query shows the nearest rows at their true distances, in a circle that sets k."""
