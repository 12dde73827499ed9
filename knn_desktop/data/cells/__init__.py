"""Text as the file spelled it."""
