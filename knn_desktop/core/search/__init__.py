"""Exact neighbour search: a fast method proposes candidates, and float64 distances decide."""
