"""This package writes files."""
