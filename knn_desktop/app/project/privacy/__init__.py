"""This package keeps out of a project what the user has removed, or does not use."""
