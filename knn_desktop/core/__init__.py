"""Nearest-neighbour prediction on arrays. It knows neither tables nor files."""
