"""Rough distances with error bounds, by which a scan rules rows out."""
