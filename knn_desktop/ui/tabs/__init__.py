"""The tabs under the plot."""
