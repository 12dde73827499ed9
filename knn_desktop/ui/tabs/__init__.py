"""These tabs stand under the plot."""
