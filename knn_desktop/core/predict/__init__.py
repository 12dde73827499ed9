"""From neighbours to answers."""
