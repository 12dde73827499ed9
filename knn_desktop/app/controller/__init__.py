"""This package holds one window's live state, and the commands that change it."""
