"""This package keeps text as the file spelled it."""
