"""This package draws line and bar charts."""
