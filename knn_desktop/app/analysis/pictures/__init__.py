"""Rows as pictures: squares of pixels, drawn queries, and thumbnails."""
