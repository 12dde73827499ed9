"""Odd rows and near-duplicates, in the words of the table."""
