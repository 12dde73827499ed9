"""Checks of the rows themselves, which need no target: odd rows and near-duplicates."""
