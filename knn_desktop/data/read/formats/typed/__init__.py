"""These formats store values with their types, and have no text to parse."""
