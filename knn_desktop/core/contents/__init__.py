"""Texts and pictures, which are compared as vectors of length 1."""
