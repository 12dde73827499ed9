"""This package turns a file into a table."""
